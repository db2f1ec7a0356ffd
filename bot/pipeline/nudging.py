"""In nudge mode, a finished rewrite is offered to the author, once the post is explained."""

from datetime import timedelta

from sqlmodel import Session

from core.policy import Mode
from storage import communities, suggestions, throttles
from storage.database import Database
from storage.tables import Case, Origin, ReviewStatus
from storage.throttles import Limit


def nudge_if_due(session: Session, database: Database, case: Case) -> None:
    policy = communities.policy_for(session, case.community, case.home_channel_id)
    # Otherwise any member could have the bot message another, by reporting their post.
    is_own_flag = case.origin is Origin.FLAG and case.score.is_flagged(policy.threshold)
    is_due = policy.mode is Mode.NUDGE and case.status is ReviewStatus.OPEN and is_own_flag
    if not (is_due and case.rewrite and case.may_be_nudged and suggestions.may_offer(case)):
        return
    cooldown = Limit("nudge", 1, timedelta(minutes=policy.nudge_cooldown_minutes))
    key = database.digest(cooldown.name, case.author_id)
    if throttles.take(session, case.community, key, cooldown) is None:
        suggestions.offer(case, case.rewrite, is_nudge=True)
