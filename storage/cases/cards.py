"""Where moderators see a case: on its own card, or in a digest."""

from collections.abc import Mapping
from datetime import datetime

from sqlmodel import Session, col, update

from core.chat.message import Community
from core.scoring.reasons import OWN_CARD
from storage.tables import Case, Digest, KeptSanction, Notice, ReviewStatus


def describe(
    session: Session, community: Community, case_id: int, author_name: str | None, link: str | None
) -> None:
    # The case may have been erased while these were being looked up.
    kept = Case.belongs_to(community), col(Case.id) == case_id, col(Case.text).is_not(None)
    session.exec(update(Case).where(*kept).values(author_name=author_name, link=link))


def name_authors(session: Session, community: Community, names: Mapping[str, str]) -> None:
    for author_id, name in names.items():
        theirs = Case.belongs_to(community), col(Case.author_id) == author_id
        session.exec(update(Case).where(*theirs).values(author_name=name))
        kept = KeptSanction.belongs_to(community), col(KeptSanction.member_id) == author_id
        session.exec(update(KeptSanction).where(*kept).values(member_name=name))


def shown(session: Session, as_drawn: Case) -> None:
    """Its digest is drawn next, once for all the cases that have no other card."""
    as_drawn.record_delivery(session, shown_version=as_drawn.version, card_retry_at=None)
    if digest := Digest.find(session, as_drawn.community, as_drawn.digest_id or 0):
        digest.version += 1
        cardless = col(Case.digest_id) == digest.id, ~col(Case.has_card), Case.needs_card
        session.exec(update(Case).where(*cardless).values(shown_version=col(Case.version)))


def first_postponed(session: Session, community: Community) -> Case | None:
    postponed = Case.of(community).where(col(Case.card_retry_at).is_not(None))
    return session.exec(postponed.order_by(col(Case.id)).limit(1)).first()


def resume(session: Session, community: Community) -> None:
    """Let postponed cards be tried again at once."""
    for table in (Case, Digest, Notice):
        postponed = table.belongs_to(community), col(table.card_retry_at).is_not(None)
        session.exec(update(table).where(*postponed).values(card_retry_at=None))


def redraw_all(session: Session, community: Community) -> None:
    # Not only cards with an id: one that is being sent was drawn under the old setting.
    showing_an_author = (col(Case.has_card), col(Case.text).is_not(None))
    session.exec(
        update(Case)
        .where(Case.belongs_to(community), *showing_an_author)
        .values(version=col(Case.version) + 1)
    )
    going_on = Digest.belongs_to(community), col(Digest.check_at).is_not(None)
    session.exec(update(Digest).where(*going_on).values(version=col(Digest.version) + 1))


def in_digest(session: Session, community: Community, digest_id: int) -> list[Case]:
    return Case.first(session, community, None, Case.digest_id == digest_id)


def digest_for(session: Session, case: Case, since: datetime) -> Digest:
    """The digest that holds this case, or else its channel's. One older than `since` is full."""
    recent = Digest.of(case.community).where(Digest.opened_at > since, ~Digest.is_incident)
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
    """How many other ordinary flags in the case's channel have had a card."""
    return Case.count(
        session,
        case.community,
        Case.opened_at > since,
        Case.home_channel_id == case.home_channel_id,
        ~Case.has(OWN_CARD),
        Case.id != case.id,
        Case.has_card,
    )
