"""Undo takes back one click of one moderator's: all that it decided, or nothing.

The audit log is its record. Writes take turns, so a click's entries have consecutive ids.
"""

from dataclasses import dataclass

from sqlmodel import Session

from bot import wording
from bot.chat.context import Moderator, NotAllowedError
from bot.chat.routes import Control, control_id, row_id
from core.chat.card import Button
from core.chat.message import Community
from storage import cases
from storage.cases import actions, decisions
from storage.communities import audit
from storage.tables import Act, AuditEntry, Case, ReviewStatus
from storage.tables.case.review import UNDECIDED

_TOO_OLD = "That is too old to undo. You can still reopen a case."
_NOT_YOURS = "You can undo only what you did yourself."
_CANNOT = "Nothing was undone, because {why}"
_CLOSED = "case {id} has since been erased or has expired."
_CHANGED = "case {id} has changed since: {action}{by}."
_APPEAL = "the author of case {id} is told the answer to their appeal. Reopen it to decide again."
_SANCTION = "dismissing case {id} withdrew a sanction, and its author is told. Reopen it to act."
_UNDONE = {
    decisions.ALLOWED: "The text of case {id} will be flagged again. The case stays dismissed.",
    decisions.GAVE_A_REASON: "Case {id} stays dismissed, with no reason.",
}
_AS_BEFORE = "Case {id} is {status} again."
# What may happen after a decision without resting on it.
_UNRELATED = (Act.NOTE, actions.REFUSED, decisions.ASKED_FOR_REWRITE)


@dataclass(frozen=True)
class Done:
    """What to tell the moderator, and what `undo` needs to take it back."""

    text: str
    receipt: str = ""

    def undo_buttons(self, label: str = "Undo") -> tuple[Button, ...]:
        return (Button(control_id(Control.UNDO, self.receipt), label),) * bool(self.receipt)


def receipt_since(
    session: Session, community: Community, last_id: int, was: ReviewStatus = ReviewStatus.OPEN
) -> str:
    """For what this transaction has added to the audit log after that entry. Empty if nothing."""
    made = audit.after(session, community, last_id)
    return f"{made[0].id}.{made[-1].id}.{was}" if made else ""


async def undo(moderator: Moderator, receipt: str) -> tuple[list[Case], str]:
    """The cases as they now are, and what to tell the moderator."""
    community, member = moderator.community, moderator.member
    first, last, was, *_ = *receipt.split("."), "", ""
    first_id, last_id = row_id(first), row_id(last)
    if not first_id or not last_id or was not in tuple(ReviewStatus):
        raise NotAllowedError(wording.UNKNOWN_CONTROL)

    def take_back(session: Session) -> tuple[list[Case], str]:
        entries = audit.after(session, community, first_id - 1)
        own = [each for each in entries if each.id <= last_id]
        if not own or own[0].id != first_id:
            raise NotAllowedError(_TOO_OLD)
        if any(each.actor_id != (member and member.id) for each in own):
            raise NotAllowedError(_NOT_YOURS)
        later = {it.case_id: it for it in entries[len(own) :] if it.action not in _UNRELATED}
        undone = []
        for entry in own:
            case = cases.get(session, community, entry.case_id or 0)
            if case is None or case.is_anonymous:
                raise NotAllowedError(_CANNOT.format(why=_CLOSED.format(id=entry.case_id)))
            if why := _obstacle(case, entry, later.get(case.id)):
                raise NotAllowedError(_CANNOT.format(why=why))
            if entry.action not in _UNDONE and (
                entry.action != case.status or was not in UNDECIDED
            ):
                raise NotAllowedError(wording.UNKNOWN_CONTROL)
            decisions.take_back(session, case, entry.action, ReviewStatus(was), member)
            undone.append(case)
        if len(undone) > 1:
            return undone, f"{wording.counted(len(undone), 'case')} are open again."
        return undone, _UNDONE.get(own[0].action, _AS_BEFORE).format(id=undone[0].id, status=was)

    return await moderator.database.write(take_back)


def _obstacle(case: Case, entry: AuditEntry, since: AuditEntry | None) -> str | None:
    if since:
        by = f", by {since.actor_name}" if since.actor_name else ""
        return _CHANGED.format(id=case.id, action=since.action, by=by)
    if entry.action in _UNDONE:
        return None
    if case.appeal_state:
        return _APPEAL.format(id=case.id)
    if case.status is ReviewStatus.DISMISSED and case.sanctions_given and not case.sanctions:
        return _SANCTION.format(id=case.id)
    return None
