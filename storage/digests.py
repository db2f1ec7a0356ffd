"""Digests, and what decides whether a case goes into one."""

from datetime import datetime

from sqlalchemy import func
from sqlmodel import Session, col, select

from core.message import Community
from storage.tables import Case, Digest, Origin, ReviewStatus


def get(session: Session, community: Community, digest_id: int) -> Digest | None:
    return session.exec(Digest.of(community).where(Digest.id == digest_id)).first()


def cases_in(session: Session, community: Community, digest_id: int) -> list[Case]:
    members = Case.of(community).where(Case.digest_id == digest_id)
    return list(session.exec(members.order_by(col(Case.id))))


def for_case(session: Session, case: Case, since: datetime) -> Digest:
    """The digest that holds this case, or else its channel's. One older than `since` is full."""
    recent = Digest.of(case.community).where(Digest.opened_at > since)
    for condition in (Digest.id == case.digest_id, Digest.home_channel_id == case.home_channel_id):
        if digest := session.exec(recent.where(condition)).first():
            return digest
    digest = Digest(
        platform=case.platform, community_id=case.community_id, home_channel_id=case.home_channel_id
    )
    session.add(digest)
    session.flush()
    return digest


def earlier_copy(session: Session, case: Case, since: datetime) -> Case | None:
    """The latest case with the same text that moderators were shown, in any channel."""
    copies = Case.of(case.community).where(
        Case.opened_at > since,
        Case.text_hash == case.text_hash,
        Case.id != case.id,
        Case.status != ReviewStatus.RECORDED,
    )
    return session.exec(copies.order_by(col(Case.opened_at).desc()).limit(1)).first()


def cards_before(session: Session, case: Case, since: datetime) -> int:
    """How many other flags in the case's channel have had a card of their own."""
    carded = Case.of(case.community).where(
        Case.opened_at > since,
        Case.home_channel_id == case.home_channel_id,
        Case.origin == Origin.FLAG,
        Case.id != case.id,
        col(Case.has_card),
    )
    return session.exec(select(func.count()).select_from(carded.subquery())).one()
