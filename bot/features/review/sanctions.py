"""Warning, deleting, timing out and banning, and lifting what can be lifted.

Each tells the author. Whatever becomes of that message, their inbox has the same and the post.
"""

from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import replace
from datetime import timedelta
from functools import partial

from sqlmodel import Session

from bot import wording as shared
from bot.chat.cases import find_case, read_case
from bot.chat.context import Moderator, NotAllowedError
from bot.chat.delivery import tell_author_of
from bot.chat.moderating import act_once, require_impartial, require_power
from bot.chat.sanctions import NAMES, sanction_notice
from bot.features.review import wording
from bot.features.review.cards import too_late
from bot.features.review.controls import POWERS
from core.chat.card import Card
from core.chat.platform import Platform
from core.clock import now
from core.errors import PlatformError, RefusedError
from core.scoring.reasons import BANNABLE
from storage import cases, communities
from storage.cases import actions, changes, decisions
from storage.cases.actions import Intent
from storage.cases.history import history_of
from storage.communities import members
from storage.communities.members import OptIn
from storage.tables import LIFTED_BY, Act, Action, Case

TIMEOUT_MINUTES = (10, 60, 1440, 10_080)


async def warn(moderator: Moderator, subject: str, text: str) -> str:
    """Like the others, it returns what to tell the moderator."""
    case, platform = await check(moderator, subject, Act.WARN)
    warning = Action(Act.WARN, now(), text)
    notice = await _notice(moderator, platform, case, warning)
    tell = partial(tell_author_of, moderator.database, platform, case, notice)
    await _impose(moderator, case, warning, tell)
    return wording.NOW_WARNED.format(id=case.id)


async def delete(moderator: Moderator, subject: str) -> str:
    case, platform = await check(moderator, subject, Act.DELETE)
    deletion = Action(Act.DELETE, now())
    await _impose(moderator, case, deletion, partial(platform.delete, case.ref))
    told = await _tell_afterwards(moderator, platform, case, deletion) if case.author_id else ""
    return f"{wording.NOW_DELETED.format(id=case.id)} {told}".strip()


async def time_out(moderator: Moderator, subject: str, minutes: int) -> str:
    case, platform = await check(moderator, subject, Act.TIME_OUT)
    until, length = now() + timedelta(minutes=minutes), shared.span_of_time(minutes)
    timeout, reason = Action(Act.TIME_OUT, now(), length, until=until), _signed(moderator, case)
    do = partial(platform.time_out, case.community, case.author_id or "", until, reason=reason)
    await _impose(moderator, case, timeout, do)
    told = await _tell_afterwards(moderator, platform, case, timeout)
    return f"{wording.NOW_TIMED_OUT.format(id=case.id, time=length)} {told}"


async def ban(moderator: Moderator, subject: str, text: str) -> str:
    """A banned member cannot be messaged, so they are told first."""
    case, platform = await check(moderator, subject, Act.BAN)
    community, author_id, database = case.community, case.author_id or "", moderator.database
    banning = Action(Act.BAN, now(), text)
    notice, sent = await _notice(moderator, platform, case, banning), None

    async def tell_and_ban() -> None:
        nonlocal sent
        if await database.read(members.opt_in, community, author_id) is not OptIn.OUT:
            with suppress(PlatformError):
                sent = await platform.send_direct(community, author_id, notice)
        try:
            await platform.ban(community, author_id, reason=_signed(moderator, case))
        except RefusedError:
            if sent:
                with suppress(PlatformError):
                    await platform.withdraw(sent)
            raise

    await _impose(moderator, case, banning, tell_and_ban)
    if sent is None:
        await database.write(actions.record_untold, case, Act.BAN)
    return f"{wording.NOW_BANNED.format(id=case.id)} {wording.TOLD if sent else wording.UNTOLD}"


async def lift(moderator: Moderator, subject: str) -> str:
    """Without a dismissal, so the sanction stays in the author's history."""
    case = await read_case(moderator, subject)
    await require_impartial(moderator, case)
    if not case.in_force:
        raise NotAllowedError(wording.NOTHING_TO_LIFT.format(id=case.id))

    def tell(session: Session) -> None:
        if current := cases.get(session, case.community, case.id):
            current.owes_appeal_outcome = True

    for sanction in case.in_force:
        await _lift(moderator, case, sanction, tell)
    return lifted(case)


async def lift_before_dismissal(moderator: Moderator, case: Case) -> str:
    """First, so that the author's answer can say what was lifted. A failure stops no dismissal."""
    try:
        for sanction in case.in_force:
            await _lift(moderator, case, sanction, lambda _: None)
    except NotAllowedError as refusal:
        return wording.NOT_LIFTED.format(name=NAMES[sanction.act], why=refusal)
    return lifted(case)


def lifted(case: Case) -> str:
    return " ".join(wording.NOW_LIFTED.format(name=NAMES[each.act]) for each in case.in_force)


async def check(moderator: Moderator, subject: str, act: Act) -> tuple[Case, Platform]:
    case = await read_case(moderator, subject)
    _require_untaken(case, act)
    await require_impartial(moderator, case)
    return case, await _require_power(moderator, case, act)


async def _require_power(moderator: Moderator, case: Case, act: Act) -> Platform:
    over_id = case.author_id if act in LIFTED_BY else None
    return await require_power(moderator, case.channel_id, POWERS.get(act), over_id=over_id)


def _require_untaken(case: Case, act: Act) -> None:
    if case.action(act):
        raise NotAllowedError(shared.ALREADY_ACTED.format(act=act))
    if case.is_no_offence:
        raise NotAllowedError(wording.NO_OFFENCE.format(id=case.id))
    if not case.may_be_acted_on:
        raise too_late(case)
    if act is not Act.DELETE and case.author_id is None:
        raise NotAllowedError(wording.NO_AUTHOR.format(id=case.id))
    if act is Act.BAN and not case.has(BANNABLE):
        raise NotAllowedError(wording.NO_BAN)


async def _impose(
    moderator: Moderator, case: Case, sanction: Action, do: Callable[[], Awaitable[object]]
) -> None:
    """A sanction that is carried out confirms the case. Any other leaves it as it was."""
    act, detail, until = sanction.act, sanction.detail, sanction.until

    def intend(session: Session) -> Intent:
        current = find_case(session, case.community, str(case.id))
        _require_untaken(current, act)
        return actions.intend(session, current, act, moderator.member, detail, until=until)

    def confirm(session: Session) -> None:
        if act is Act.DELETE:
            changes.mark_deleted(session, case.ref)
        # An appeal gets an answer of its own.
        if (current := cases.get(session, case.community, case.id)) and not current.is_appealed:
            decisions.confirm(session, current, moderator.member)

    await act_once(moderator, intend=intend, act=do, done=confirm)


async def _lift(
    moderator: Moderator, case: Case, sanction: Action, done: Callable[[Session], None]
) -> None:
    platform = await _require_power(moderator, case, sanction.act)
    community, author_id, reason = case.community, case.author_id or "", _signed(moderator, case)
    others = (await moderator.database.read(history_of, community, author_id)).without(case)
    same = [it for other in others.cases for it in other.in_force if it.act is sanction.act]
    others_end = max((each.until for each in same if each.until), default=None)

    async def do() -> None:
        if sanction.until is None:
            if same:
                raise RefusedError(wording.BANNED_ELSEWHERE)
            await platform.lift_ban(community, author_id, reason=reason)
        elif not await platform.lift_timeout(
            community, author_id, sanction.until, reason=reason, down_to=others_end
        ):
            raise RefusedError(wording.LONGER_TIMEOUT)

    def intend(session: Session) -> Intent:
        current = find_case(session, community, str(case.id))
        return actions.intend(session, current, LIFTED_BY[sanction.act], moderator.member)

    await act_once(moderator, intend=intend, act=do, done=done)


async def _notice(moderator: Moderator, platform: Platform, case: Case, sanction: Action) -> Card:
    policy, name = await moderator.database.read(communities.policy_for, case.community), None
    with suppress(PlatformError):
        name = await platform.community_name(case.community)
    return sanction_notice(case, replace(sanction, reason=case.offence), policy, name or "")


async def _tell_afterwards(
    moderator: Moderator, platform: Platform, as_read: Case, sanction: Action
) -> str:
    database = moderator.database
    case = await database.read(cases.get, as_read.community, as_read.id)
    if case and case.author_id:
        notice = await _notice(moderator, platform, case, sanction)
        with suppress(PlatformError):
            await tell_author_of(database, platform, case, notice)
            return wording.TOLD
    await database.write(actions.record_untold, as_read, sanction.act)
    return wording.UNTOLD


def _signed(moderator: Moderator, case: Case) -> str:
    """For the platform's own audit log."""
    return wording.REASON.format(id=case.id, name=moderator.member.name if moderator.member else "")
