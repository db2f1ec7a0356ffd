"""Where moderators see a case: on its own card, or in a digest."""

from collections.abc import Mapping
from datetime import datetime

from sqlmodel import Session, col, update

from core.chat.message import Community
from core.scoring.reasons import OWN_CARD
from storage.tables import Case, Digest, KeptSanction, Notice, ReviewStatus
from storage.tables.base import is_set


def describe(
    session: Session, community: Community, case_id: int, author_name: str | None, link: str | None
) -> None:
    # The case may have been erased while these were being looked up.
    kept = Case.id == case_id, ~Case.is_anonymous
    Case.change(session, community, *kept, author_name=author_name, link=link)


def name_authors(session: Session, community: Community, names: Mapping[str, str]) -> None:
    for id_, name in names.items():
        Case.change(session, community, Case.author_id == id_, author_name=name)
        KeptSanction.change(session, community, KeptSanction.member_id == id_, member_name=name)


def shown(session: Session, as_drawn: Case) -> None:
    """Its digest is drawn next, once for all the cases that have no other card."""
    as_drawn.record_delivery(session, shown_version=as_drawn.version, card_retry_at=None)
    if digest := Digest.find(session, as_drawn.community, as_drawn.digest_id or 0):
        digest.version += 1
        cardless = col(Case.digest_id) == digest.id, ~col(Case.has_card), Case.needs_card
        session.exec(update(Case).where(*cardless).values(shown_version=col(Case.version)))


def first_postponed(session: Session, community: Community) -> Case | None:
    return Case.one(session, community, is_set(Case.card_retry_at), order=Case.id)


def resume(session: Session, community: Community) -> None:
    """Let postponed cards be tried again at once."""
    for table in (Case, Digest, Notice):
        table.change(session, community, is_set(table.card_retry_at), card_retry_at=None)


def redraw_all(session: Session, community: Community) -> None:
    # Not only cards with an id: one that is being sent was drawn under the old setting.
    Case.change(session, community, Case.has_card, ~Case.is_anonymous, version=Case.version + 1)
    Digest.change(session, community, is_set(Digest.check_at), version=Digest.version + 1)


def in_digest(session: Session, community: Community, digest_id: int) -> list[Case]:
    return Case.every(session, community, Case.digest_id == digest_id)


def digest_for(session: Session, case: Case, since: datetime) -> Digest:
    """The digest that holds this case, or else its channel's. One older than `since` is full."""
    recent = Digest.opened_at > since, ~Digest.is_incident
    for condition in (Digest.id == case.digest_id, Digest.home_channel_id == case.home_channel_id):
        if digest := Digest.one(session, case.community, *recent, condition):
            return digest
    digest = Digest.add(session, case.community, home_channel_id=case.home_channel_id)
    session.flush()
    return digest


def earlier_copy(session: Session, case: Case, since: datetime) -> Case | None:
    """The latest case with the same text that moderators were shown, in any channel."""
    copies = Case.opened_at > since, Case.text_hash == case.text_hash, Case.id != case.id
    was_shown = Case.status != ReviewStatus.RECORDED
    return Case.one(session, case.community, *copies, was_shown, order=col(Case.opened_at).desc())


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
