"""Keeps each flag counted on its case's day when a community changes its time zone."""

from zoneinfo import ZoneInfo

from sqlmodel import Session, col, select, update

from core.chat.message import Community
from storage.tables import Case, DailyCount, Origin, Outcome, PostState, Receipt


def redate_flags(session: Session, community: Community, old: ZoneInfo, new: ZoneInfo) -> None:
    """Other messages keep their days, because their times are not kept."""
    key = {"platform": community.platform, "community_id": community.id, "outcome": Outcome.FLAGGED}
    flags = select(Case.sent_at, Case.home_channel_id, Case.channel_id, Case.message_id).where(
        Case.belongs_to(community),
        col(Case.origin).in_((Origin.FLAG, Origin.PHRASE)),
        col(Case.post_state) != PostState.CLEARED,
    )
    for sent_at, home_id, channel_id, message_id in session.exec(flags).all():
        was, day = sent_at.astimezone(old).date(), sent_at.astimezone(new).date()
        if was == day:
            continue
        source, target = (key | {"channel_id": home_id, "day": each} for each in (was, day))
        if (former := session.get(DailyCount, source)) and former.messages > 0:
            row = session.get(DailyCount, target) or DailyCount.model_validate(target)
            former.messages, row.messages = former.messages - 1, row.messages + 1
            session.add(row)
            own = col(Receipt.channel_id) == channel_id, col(Receipt.message_id) == message_id
            session.exec(update(Receipt).where(Receipt.belongs_to(community), *own).values(day=day))
