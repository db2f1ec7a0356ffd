"""Which controls a case has, and which few of them its card shows."""

from collections.abc import Collection, Iterator

from bot import wording as shared
from bot.chat.routes import Control, control_id
from bot.chat.sanctions import NAMES
from bot.features.review import wording
from core.chat.card import Button, Emphasis
from core.chat.platform import Power
from core.chat.policy import Policy
from core.scoring.reasons import BANNABLE, NEVER_REWRITTEN
from storage.tables import UNTIL_ASKED, Act, Case, PostState, ReviewStatus, RewriteState

# One row on Discord, and all that Slack shows of one.
MOST_CONTROLS = 5
POWERS = {Act.DELETE: Power.DELETE, Act.TIME_OUT: Power.TIME_OUT, Act.BAN: Power.BAN}

_SANCTIONS = {
    Act.WARN: (Control.WARN, wording.WARN),
    Act.DELETE: (Control.DELETE, wording.DELETE),
    Act.TIME_OUT: (Control.TIME_OUT, wording.TIME_OUT),
    Act.BAN: (Control.BAN, wording.BAN),
}
_HARMLESS = (Control.REWRITE, Control.NOTE, Control.PERSPECTIVES)
_EMPHASES = {
    Control.CONFIRM: Emphasis.PRIMARY,
    Control.DELETE: Emphasis.DANGER,
    Control.BAN: Emphasis.DANGER,
}

_Controls = Iterator[tuple[Control, str]]


def case_buttons(
    case: Case, policy: Policy, powers: Collection[Power], subject: str, *, every: bool = False
) -> tuple[Button, ...]:
    """`subject` is what they carry. Unless `every` one is asked for, the rest are under More."""
    first = dict(_decisions(case, policy))
    sanctions = (_SANCTIONS[act] for act in offered_actions(case, policy, powers))
    labels = first | dict((*sanctions, *_rewording(case), (Control.NOTE, wording.NOTE)))
    remedies = case.offence.rule.remedies if case.offence else ()
    wanted = (*first, *(Control[each.name] for each in remedies), *_HARMLESS)
    shown = [control for control in wanted if control in labels]
    if every:
        shown = list(labels)
    elif len(labels) > min(len(shown), MOST_CONTROLS):
        shown, labels[Control.MORE] = [*shown[: MOST_CONTROLS - 1], Control.MORE], wording.MORE
    return tuple(
        Button(control_id(it, subject), labels[it], _EMPHASES.get(it, Emphasis.PLAIN))
        for it in shown
    )


def offered_actions(case: Case, policy: Policy, powers: Collection[Power]) -> list[Act]:
    is_possible = {
        Act.WARN: case.author_id,
        Act.DELETE: case.post_state is not PostState.DELETED,
        Act.TIME_OUT: case.author_id,
        Act.BAN: case.author_id and case.has(BANNABLE),
    }
    if not (policy.actions and case.may_be_acted_on):
        return []
    allowed = (act for act in is_possible if act not in POWERS or POWERS[act] in powers)
    return [act for act in allowed if is_possible[act] and not case.action(act)]


def verdict_labels(case: Case) -> tuple[str, str]:
    """For confirming and for dismissing."""
    if case.is_no_offence:
        return wording.REACHED_OUT, wording.NOT_AT_RISK
    return wording.CONFIRM, wording.DISMISS


def lift_label(case: Case) -> str:
    return wording.LIFT.format(names=" and ".join(NAMES[each.act] for each in case.in_force))


def _decisions(case: Case, policy: Policy) -> _Controls:
    if case.awaits_decision:
        yield from zip((Control.CONFIRM, Control.DISMISS_NOW), verdict_labels(case), strict=True)
    elif case.status is not ReviewStatus.OPEN:
        yield Control.REOPEN, wording.REOPEN
    if case.in_force and policy.actions and not case.awaits_decision:
        yield Control.LIFT, lift_label(case)
    if case.lacks_reason and not case.is_no_offence:
        yield Control.DISMISS, wording.GIVE_REASON
    if case.may_be_allowed:
        yield Control.ALLOW, wording.ALLOW
    yield Control.CONTEXT, wording.CONTEXT


def _rewording(case: Case) -> _Controls:
    is_settled = case.rewrite_state is not RewriteState.WAITING
    if is_settled and case.may_be_suggested:
        yield Control.SUGGEST, shared.SEND_SUGGESTION
    if is_settled and case.is_live and not case.has(NEVER_REWRITTEN):
        is_first = case.rewrite_state in UNTIL_ASKED
        yield Control.REWRITE, wording.REWRITE_FIRST if is_first else wording.REWRITE_AGAIN
    if case.result and case.result.opinions:
        yield Control.PERSPECTIVES, wording.PERSPECTIVES
