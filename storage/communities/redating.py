"""Keeps each flag counted on its case's day when a community changes its time zone."""

from zoneinfo import ZoneInfo

from sqlmodel import Session, col, select

from core.chat.message import Community
from storage.tables import Case, DailyCount, Origin, Outcome, PostState, Receipt


def redate_flags(session: Session, community: Community, old: ZoneInfo, new: ZoneInfo) -> None:
    """Other messages keep their days, because their times are not kept."""
    flags = select(Case.sent_at, Case.home_channel_id, Case.channel_id, Case.message_id).where(
        Case.belongs_to(community),
        col(Case.origin).in_((Origin.FLAG, Origin.PHRASE)),
        col(Case.post_state) != PostState.CLEARED,
    )
    for sent_at, home_id, channel_id, message_id in session.exec(flags).all():
        was, day = sent_at.astimezone(old).date(), sent_at.astimezone(new).date()
        if was == day:
            continue
        counted = DailyCount.channel_id == home_id, DailyCount.outcome == Outcome.FLAGGED
        former = DailyCount.one(session, community, *counted, DailyCount.day == was)
        if former and former.messages > 0:
            former.messages -= 1
            key = {"day": day, "channel_id": home_id, "outcome": Outcome.FLAGGED}
            DailyCount.ensure(session, community, **key).messages += 1
            own = Receipt.channel_id == channel_id, Receipt.message_id == message_id
            Receipt.change(session, community, *own, day=day)
