"""The daily counts of every community in chat, added up."""

from collections import Counter

from sqlmodel import Session, col, func, select

from core.scanned import FILE_PLATFORM
from storage.tables import DailyCount, Outcome


def messages_in_chat(session: Session) -> Counter[Outcome]:
    totals = (
        select(DailyCount.outcome, func.sum(DailyCount.messages))
        .where(DailyCount.platform != FILE_PLATFORM)
        .group_by(col(DailyCount.outcome))
    )
    return Counter({Outcome(outcome): int(messages) for outcome, messages in session.exec(totals)})
