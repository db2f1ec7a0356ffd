"""The record of what a moderator had the bot do, on its case or incident and in the audit log.

It is written before the platform is asked, so that a second click or a restart finds it there.
"""

from dataclasses import dataclass, replace
from datetime import datetime

from sqlmodel import Session

from core.chat.message import Member
from core.clock import now
from storage.communities import audit
from storage.tables import SANCTIONS, Act, ActedOn, Action, AuditEntry, Case, Digest

UNKNOWN_OUTCOME = "the outcome is not known"
REFUSED = "was refused an action"


@dataclass(frozen=True)
class Intent:
    row: ActedOn
    action: Action
    audit_id: int


def intend(
    session: Session,
    row: Case | Digest,
    act: Act,
    moderator: Member | None,
    detail: str = "",
    *,
    until: datetime | None = None,
) -> Intent:
    reason = row.offence if isinstance(row, Case) and act in SANCTIONS else None
    action = Action(act, now(), detail, reason=reason, until=until)
    # An incident never expires, so it names nobody.
    if moderator and isinstance(row, Case):
        action = replace(action, moderator_id=moderator.id, moderator_name=moderator.name)
    row.actions = (*(row.actions or ()), action)
    entry = audit.record(session, row.community, act, actor=moderator, detail=UNKNOWN_OUTCOME)
    if isinstance(row, Case):
        entry.case_id = row.id
    else:
        entry.channel_id = row.channel_id
    session.flush()
    return Intent(row, action, entry.id)


def record_done(session: Session, intent: Intent) -> None:
    action = intent.action
    _settle(session, intent, is_done=True)
    # A warning's or a note's words may quote the post, and the log outlives it.
    is_timed = action.act in (Act.TIME_OUT, Act.SLOW_MODE)
    session.get_one(AuditEntry, intent.audit_id).detail = action.detail if is_timed else None


def record_refusal(session: Session, intent: Intent) -> None:
    """Nothing happened, so it may be tried again."""
    _settle(session, intent, is_done=False)
    entry = session.get_one(AuditEntry, intent.audit_id)
    entry.action, entry.detail = REFUSED, intent.action.act.name.lower().replace("_", " ")


def record_untold(session: Session, as_read: Case, act: Act) -> None:
    case = as_read.reread(session)
    if case and case.actions and (untold := case.action(act)):
        case.actions = tuple(
            replace(each, is_untold=True) if each is untold else each for each in case.actions
        )


def withdraw_sanctions(case: Case) -> None:
    case.actions = tuple(
        replace(each, is_withdrawn=each.act in SANCTIONS) for each in case.actions or ()
    )


def forget_moderator(case: Case, member_id: str) -> None:
    if case.actions:
        case.actions = tuple(
            replace(each, moderator_id=None, moderator_name=None)
            if each.moderator_id == member_id
            else each
            for each in case.actions
        )


def _settle(session: Session, intent: Intent, *, is_done: bool) -> None:
    """Meanwhile the case may have been erased or dismissed, or the moderator forgotten."""
    row = intent.row.reread(session)
    if row and row.actions:
        others = [each for each in row.actions if each.at != intent.action.at]
        done = [replace(it, is_done=True) for it in row.actions if it.at == intent.action.at]
        row.actions = (*others, *done) if is_done else tuple(others) or None
