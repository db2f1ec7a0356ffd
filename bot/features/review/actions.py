"""What a moderator can decide about one case. Chat and the console both come here."""

from collections.abc import Callable

from sqlmodel import Session

from bot.chat.cases import find_case, read_case, require_rewritable
from bot.chat.context import Moderator, NotAllowedError
from bot.chat.moderating import require_impartial
from bot.chat.undoing import Done, receipt_since
from bot.features.review import wording
from bot.features.review.cards import decision
from bot.features.review.sanctions import lift_before_dismissal
from core.chat.message import Member
from storage.cases import actions, changes, decisions
from storage.communities import audit
from storage.tables import Act, Case, DismissReason, ReviewStatus, RewriteState

LONGEST_NOTE = 500
_MOST_NOTES = 10


async def decide(
    moderator: Moderator, subject: str, verdict: ReviewStatus, reason: DismissReason | None = None
) -> tuple[Case, Done]:
    """The case, and what to tell the moderator. A dismissal may be given its reason afterwards."""
    before = await read_case(moderator, subject)
    lifted = ""
    clears = verdict is ReviewStatus.DISMISSED and not before.is_no_offence
    if clears and before.awaits_decision and before.in_force:
        await require_impartial(moderator, before)
        lifted = await lift_before_dismissal(moderator, before)

    def change(session: Session, case: Case, member: Member | None) -> bool:
        if reason and decisions.give_reason(session, case, member, reason):
            return True
        return decisions.decide(session, case, verdict, reason, member)

    case, receipt = await _rule_on(moderator, subject, change, wording.ALREADY_DECIDED)
    if case.is_no_offence:
        outcome = wording.NOW_CLOSED
    elif verdict is ReviewStatus.DISMISSED:
        outcome = wording.NOW_DISMISSED
    else:
        outcome = wording.NOW_KEPT if before.is_appealed else wording.NOW_CONFIRMED
    return case, Done(f"{outcome.format(id=case.id)} {lifted}".strip(), receipt)


async def reopen(moderator: Moderator, subject: str) -> Case:
    case, _ = await _rule_on(moderator, subject, decisions.reopen, wording.ALREADY_OPEN)
    return case


async def allow(moderator: Moderator, subject: str) -> tuple[Case, Done]:
    case, receipt = await _rule_on(moderator, subject, decisions.allow, wording.NOT_ALLOWABLE)
    return case, Done(wording.NOW_ALLOWED.format(id=case.id), receipt)


async def rewrite_again(moderator: Moderator, subject: str) -> Case:
    def change(session: Session) -> Case:
        case = find_case(session, moderator.community, subject)
        require_rewritable(case)
        if case.rewrite_state is RewriteState.WAITING:
            raise NotAllowedError(wording.ALREADY_REWRITING.format(id=case.id))
        changes.request_rewrite(session, case.community, case.id)
        asked = decisions.ASKED_FOR_REWRITE
        audit.record(session, case.community, asked, actor=moderator.member, case_id=case.id)
        return case

    return await moderator.database.write(change)


async def add_note(moderator: Moderator, subject: str, text: str) -> Case:
    def change(session: Session) -> Case:
        case = find_case(session, moderator.community, subject)
        notes = [each.detail for each in case.actions or () if each.act is Act.NOTE]
        if len(notes) >= _MOST_NOTES:
            raise NotAllowedError(wording.TOO_MANY_NOTES.format(id=case.id))
        if text not in notes:
            intent = actions.intend(session, case, Act.NOTE, moderator.member, text)
            actions.record_done(session, intent)
        return case

    return await moderator.database.write(change)


async def _rule_on(
    moderator: Moderator,
    subject: str,
    change: Callable[[Session, Case, Member | None], bool],
    refusal: str,
) -> tuple[Case, str]:
    """Check and change under the write lock, so that of two clicks at once only one wins."""
    await require_impartial(moderator, await read_case(moderator, subject))

    def transact(session: Session) -> tuple[Case, str]:
        case = find_case(session, moderator.community, subject)
        was, last_id = case.status, audit.last_id(session, case.community)
        if not change(session, case, moderator.member):
            raise NotAllowedError(refusal.format(id=case.id, decision=decision(case)))
        return case, receipt_since(session, case.community, last_id, was)

    return await moderator.database.write(transact)
