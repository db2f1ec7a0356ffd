"""What a moderator can decide about one case. Chat and the console both come here."""

from collections.abc import Callable

from sqlmodel import Session

from bot.chat.cases import find_case, require_rewritable
from bot.chat.context import Moderator, NotAllowedError
from bot.chat.moderating import require_impartial
from bot.chat.undoing import Done, Recording
from bot.features.review import wording
from bot.features.review.cards import too_late
from bot.features.review.sanctions import lift_before_dismissal
from storage.cases import actions, changes, decisions
from storage.communities import audit
from storage.tables import Act, Case, DismissReason, ReviewStatus, RewriteState

LONGEST_NOTE = 500
_MOST_NOTES = 10


async def decide(
    moderator: Moderator, subject: str, verdict: ReviewStatus, reason: DismissReason | None = None
) -> tuple[Case, Done]:
    """The case, and what to tell the moderator. A dismissal may be given its reason afterwards."""
    before = await moderator.database.read(find_case, moderator.community, subject)
    lifted = ""
    clears = verdict is ReviewStatus.DISMISSED and not before.is_no_offence
    if clears and before.awaits_decision and before.in_force:
        await require_impartial(moderator, before)
        lifted = await lift_before_dismissal(moderator, before)

    def change(session: Session, case: Case) -> None:
        if reason and decisions.give_reason(session, case, moderator.member, reason):
            return
        if not decisions.decide(session, case, verdict, reason, moderator.member):
            raise too_late(case)

    case, receipt = await _rule_on(moderator, subject, change)
    if case.is_no_offence:
        outcome = wording.NOW_CLOSED
    elif verdict is ReviewStatus.DISMISSED:
        outcome = wording.NOW_DISMISSED
    else:
        outcome = wording.NOW_KEPT if before.is_appealed else wording.NOW_CONFIRMED
    return case, Done(f"{outcome.format(id=case.id)} {lifted}".strip(), receipt)


async def reopen(moderator: Moderator, subject: str) -> Case:
    def change(session: Session, case: Case) -> None:
        if not decisions.reopen(session, case, moderator.member):
            raise NotAllowedError(wording.ALREADY_OPEN.format(id=case.id))

    case, _ = await _rule_on(moderator, subject, change)
    return case


async def allow(moderator: Moderator, subject: str) -> tuple[Case, Done]:
    def change(session: Session, case: Case) -> None:
        if not decisions.allow(session, case, moderator.member):
            raise NotAllowedError(wording.NOT_ALLOWABLE)

    case, receipt = await _rule_on(moderator, subject, change)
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
    moderator: Moderator, subject: str, change: Callable[[Session, Case], None]
) -> tuple[Case, str]:
    """Check and change under the write lock, so that of two clicks at once only one wins."""
    database, community = moderator.database, moderator.community
    await require_impartial(moderator, await database.read(find_case, community, subject))

    def transact(session: Session) -> tuple[Case, str]:
        case = find_case(session, community, subject)
        was, recording = case.status, Recording(session, community)
        change(session, case)
        return case, recording.receipt(was)

    return await database.write(transact)
