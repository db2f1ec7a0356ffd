"""Bounds the rewrites that wait. One that is deferred is written when a moderator asks."""

from sqlmodel import Session

from bot.settings import Settings
from storage import losses, pending
from storage.tables import Case, RewriteState

# A community is behind while this many other posts and rewrites are waiting.
BEHIND_FROM = 10


def defer_under_backlog(session: Session, new: Case, settings: Settings) -> None:
    if not new.needs_rewrite:
        return
    community = new.community
    rewrites = losses.count_unwritten(session, community)
    if settings.backlog_rewrites == "on_request":
        others = rewrites - 1 + pending.count_unscored(session, community)
        if others >= min(BEHIND_FROM, settings.backlog_limit):
            new.rewrite_state = RewriteState.DEFERRED
    elif rewrites > settings.backlog_limit:
        losses.defer_mildest(session, community, keep=settings.backlog_limit)
