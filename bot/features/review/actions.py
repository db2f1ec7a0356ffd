"""What a moderator can do about one case. Chat and the console both come here."""

from collections.abc import Awaitable, Callable
from datetime import timedelta

from sqlmodel import Session

from bot import wording as shared
from bot.chat.cases import find_case, require_rewritable
from bot.chat.context import Moderator, NotAllowedError
from bot.chat.delivery import tell_member
from bot.chat.moderating import act_once, require_impartial, require_power
from bot.features.review import wording
from bot.features.review.cards import decision, warning_card
from core.chat.platform import Platform, Power
from core.clock import now
from storage import cases, communities
from storage.cases import actions, changes, decisions
from storage.cases.actions import Intent
from storage.communities import audit
from storage.tables import Act, Case, DismissReason, ReviewStatus, RewriteState

TIMEOUT_MINUTES = (10, 60, 1440, 10_080)
LONGEST_NOTE = 500
_MOST_NOTES = 10
_POWERS = {Act.DELETE: Power.DELETE, Act.TIME_OUT: Power.TIME_OUT, Act.WARN: None}


async def decide(
    moderator: Moderator, subject: str, verdict: ReviewStatus, reason: DismissReason | None = None
) -> Case:
    """A case that was dismissed in one click may be given its reason afterwards."""

    def change(session: Session, case: Case) -> None:
        if reason and decisions.give_reason(session, case, moderator.member, reason):
            return
        if not decisions.decide(session, case, verdict, reason, moderator.member):
            raise too_late(case)

    return await _rule_on(moderator, subject, change)


async def reopen(moderator: Moderator, subject: str) -> Case:
    def change(session: Session, case: Case) -> None:
        if not decisions.reopen(session, case, moderator.member):
            raise NotAllowedError(wording.ALREADY_OPEN.format(id=case.id))

    return await _rule_on(moderator, subject, change)


async def allow(moderator: Moderator, subject: str) -> Case:
    def change(session: Session, case: Case) -> None:
        if not decisions.allow(session, case, moderator.member):
            raise NotAllowedError(wording.NOT_ALLOWABLE)

    return await _rule_on(moderator, subject, change)


async def rewrite_again(moderator: Moderator, subject: str) -> Case:
    def change(session: Session) -> Case:
        case = find_case(session, moderator.community, subject)
        require_rewritable(case)
        if case.rewrite_state is RewriteState.WAITING:
            raise NotAllowedError(wording.ALREADY_REWRITING.format(id=case.id))
        changes.request_rewrite(session, case.community, case.id)
        audit.record(
            session, case.community, "asked for a rewrite", actor=moderator.member, case_id=case.id
        )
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


async def delete(moderator: Moderator, subject: str) -> Case:
    case, platform = await check_action(moderator, subject, Act.DELETE)
    return await _act(moderator, case, Act.DELETE, "", lambda: platform.delete(case.ref))


async def time_out(moderator: Moderator, subject: str, minutes: int) -> Case:
    case, platform = await check_action(moderator, subject, Act.TIME_OUT)
    name = moderator.member.name if moderator.member else ""
    until, reason = now() + timedelta(minutes=minutes), wording.REASON.format(id=case.id, name=name)
    return await _act(
        moderator,
        case,
        Act.TIME_OUT,
        shared.span_of_time(minutes),
        lambda: platform.time_out(case.community, case.author_id or "", until, reason=reason),
    )


async def warn(moderator: Moderator, subject: str, text: str) -> Case:
    database = moderator.database
    case, platform = await check_action(moderator, subject, Act.WARN)
    card = warning_card(case, text, await database.read(communities.policy_for, case.community))
    return await _act(
        moderator,
        case,
        Act.WARN,
        text,
        lambda: tell_member(
            database, platform, case.ref, case.author_id or "", card, thread_id=case.thread_id
        ),
    )


async def check_action(moderator: Moderator, subject: str, act: Act) -> tuple[Case, Platform]:
    case = await moderator.database.read(find_case, moderator.community, subject)
    _require_untaken(case, act)
    await require_impartial(moderator, case)
    over_id = case.author_id if act is Act.TIME_OUT else None
    return case, await require_power(moderator, case.channel_id, _POWERS[act], over_id=over_id)


def too_late(case: Case) -> NotAllowedError:
    return NotAllowedError(wording.ALREADY_DECIDED.format(id=case.id, decision=decision(case)))


async def _rule_on(
    moderator: Moderator, subject: str, change: Callable[[Session, Case], None]
) -> Case:
    """Check and change under the write lock, so that of two clicks at once only one wins."""
    database, community = moderator.database, moderator.community
    await require_impartial(moderator, await database.read(find_case, community, subject))

    def transact(session: Session) -> Case:
        case = find_case(session, community, subject)
        change(session, case)
        return case

    return await database.write(transact)


async def _act(
    moderator: Moderator, case: Case, act: Act, detail: str, do: Callable[[], Awaitable[object]]
) -> Case:
    """An action that is carried out confirms the case. Any other leaves it as it was."""

    def intend(session: Session) -> Intent:
        current = find_case(session, case.community, str(case.id))
        _require_untaken(current, act)
        return actions.intend(session, current, act, moderator.member, detail)

    def confirm(session: Session) -> None:
        if act is Act.DELETE:
            changes.mark_deleted(session, case.ref)
        # An appeal gets an answer of its own.
        if (current := cases.get(session, case.community, case.id)) and not current.is_appealed:
            decisions.confirm(session, current, moderator.member)

    await act_once(moderator, intend=intend, act=do, done=confirm)
    return case


def _require_untaken(case: Case, act: Act) -> None:
    if case.action(act):
        raise NotAllowedError(shared.ALREADY_ACTED.format(act=act))
    if case.is_no_offence:
        raise NotAllowedError(wording.NO_OFFENCE.format(id=case.id))
    if not case.may_be_acted_on:
        raise too_late(case)
    if act is not Act.DELETE and case.author_id is None:
        raise NotAllowedError(wording.NO_AUTHOR.format(id=case.id))
