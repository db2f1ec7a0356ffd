"""Members' rate limits."""

from math import ceil

from sqlmodel import Session

from bot import wording
from bot.chat.context import Context, NotAllowedError
from storage import throttles
from storage.throttles import Limit


def spend(session: Session, context: Context, limit: Limit) -> None:
    """Count one use by this member, or refuse, which undoes the rest of the transaction."""
    key = context.database.digest(limit.name, context.member.id)
    if wait := throttles.take(session, context.community, key, limit):
        raise NotAllowedError(wording.RATE_LIMITED.format(minutes=ceil(wait.total_seconds() / 60)))
