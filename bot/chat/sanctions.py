"""What an author reads about a sanction, in its message and in their inbox. Nobody is named."""

from collections.abc import Iterator

from bot import wording
from bot.chat.routes import Control, direct_control_id
from bot.chat.sections import posted_in
from core.chat.card import Button, Card, Emphasis, Link, Paragraph, Quote, Section, Span, paragraph
from core.chat.policy import Policy
from core.scoring.reasons import Wording
from storage.tables import LIFTED_BY, Act, Action, Case, KeptSanction

TITLES = {
    Act.WARN: "A warning from the moderators",
    Act.DELETE: "The moderators deleted a post of yours",
    Act.TIME_OUT: "The moderators timed you out",
    Act.BAN: "The moderators banned you",
}
NAMES = {Act.WARN: "warning", Act.DELETE: "deletion", Act.TIME_OUT: "timeout", Act.BAN: "ban"}
APPEAL_BUTTON = "This is wrong"
READ_IT = "Read it"
_THEY_SAY = "The moderators say"
_RULE = "The rule"
_HOW_TO_APPEAL = "How to appeal"
_BY_BUTTON = f"Press {APPEAL_BUTTON}. The moderators will look again, and you will get the answer."
_BY_ROUTE = "You can also appeal here: "
_IF_BANNED = "I cannot write to you while you are banned, so "
_BANNED_ROUTE = f"{_IF_BANNED}appeal here: "
_BANNED_NO_ROUTE = f"{_IF_BANNED}ask a moderator yourself, or press {APPEAL_BUTTON}."
_FOOTER = f"{READ_IT} shows your post's words. Replies here may not reach the moderators."
_TIMEOUT = "The timeout is for {time}, until "
_NO_BUTTONS = ". While it lasts, my buttons work only in a direct message."
_LIFTED = "Your {name} is lifted."
_NOT_LIFTED = "Your {name} has not been lifted yet. A moderator has to do that."
_WITHDRAWN = {
    Act.WARN: "Your warning is withdrawn.",
    Act.DELETE: "A deleted post cannot be put back, but you may post its words again.",
}


def sanction_notice(case: Case, sanction: Action, policy: Policy, community_name: str) -> Card:
    """It quotes no post, since erasure could not reach it."""
    title = " · ".join(filter(None, (TITLES[sanction.act], community_name)))
    sections = (
        posted_in(case),
        *terms_of(sanction),
        broken_rule(sanction, policy),
        how_to_appeal(policy, is_banned=sanction.act is Act.BAN),
    )
    return Card(title, sections, _FOOTER, (reading(case), appealing(case)))


def terms_of(sanction: Action) -> Iterator[Section]:
    if sanction.words:
        yield Quote(_THEY_SAY, sanction.words)
    if sanction.until:
        yield paragraph(_TIMEOUT.format(time=sanction.length), sanction.until, _NO_BUTTONS)


def rule_of(sanction: Action | KeptSanction) -> str:
    return sanction.reason.rule.wording.rule if sanction.reason else Wording.rule


def broken_rule(sanction: Action, policy: Policy) -> Paragraph:
    spans: list[Span] = [rule_of(sanction)]
    if policy.rules_link:
        spans += [" ", Link(wording.RULES, policy.rules_link)]
    return paragraph(*spans, heading=_RULE)


def how_to_appeal(policy: Policy, *, is_banned: bool) -> Paragraph:
    if route := policy.appeal_route:
        words = (_BANNED_ROUTE if is_banned else f"{_BY_BUTTON} {_BY_ROUTE}") + route
    else:
        words = _BANNED_NO_ROUTE if is_banned else _BY_BUTTON
    return paragraph(words, heading=_HOW_TO_APPEAL)


def what_is_undone(case: Case) -> list[str]:
    """Of the sanctions that were withdrawn or lifted."""
    lines = []
    for each in case.sanctions_given:
        if each in case.in_force:
            lines += [_NOT_LIFTED.format(name=NAMES[each.act])] * each.is_withdrawn
        elif each.act in LIFTED_BY and case.action(LIFTED_BY[each.act]):
            lines.append(_LIFTED.format(name=NAMES[each.act]))
        elif each.is_withdrawn and each.act in _WITHDRAWN:
            lines.append(_WITHDRAWN[each.act])
    return list(dict.fromkeys(lines))


def reading(case: Case) -> Button:
    button_id = direct_control_id(Control.OWN_CASE, case.community, case.id)
    return Button(button_id, READ_IT, Emphasis.PRIMARY)


def appealing(case: Case) -> Button:
    return Button(direct_control_id(Control.APPEAL, case.community, case.id), APPEAL_BUTTON)
