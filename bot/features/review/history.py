"""A member's history, as moderators see it. It holds no score or position."""

from collections.abc import Iterable
from datetime import datetime

from bot import wording as shared
from bot.chat.cases import opening
from bot.chat.sanctions import NAMES
from bot.chat.sections import Part, compose
from bot.features.review import wording
from core.chat.card import Card, ChannelLink, Paragraph, Quote, Span, paragraph
from core.chat.policy import Policy
from core.scoring.reasons import Reason
from storage.cases.history import History
from storage.tables import Action, Case, KeptSanction

_LISTED = 10
_LISTED_ON_A_CASE = 3
_PASSAGE_CHARACTERS = 200


def history_card(name: str, history: History, policy: Policy) -> Card:
    parts: list[Part] = [record_of(history, policy)]
    for case in history.cases[:_LISTED]:
        words = shared.passage(case.text or "", case.causes, _PASSAGE_CHARACTERS)
        parts.append(Quote(_summary(case), words))
        parts.append(paragraph(ChannelLink(case.channel_id), ", ", case.sent_at))
    parts += (paragraph(each.at, f": {_kept(each)}") for each in history.kept[:_LISTED])
    if more := len(history.cases[_LISTED:]) + len(history.kept[_LISTED:]):
        parts.append(shared.AND_MORE.format(count=more))
    buttons = map(opening, history.cases[:_LISTED])
    return compose(wording.HISTORY_TITLE.format(name=name), *parts, buttons=buttons)


def in_brief(history: History, policy: Policy) -> Paragraph:
    """It quotes nothing: those cases will expire while this card stays."""
    spans: list[Span] = [record_of(history, policy)]
    for at, line, _ in entries(history)[:_LISTED_ON_A_CASE]:
        spans += ["\n", at, f": {line}"]
    return paragraph(*spans, heading=wording.HISTORY)


def entries(history: History) -> list[tuple[datetime, str, int | None]]:
    """When, what, and the case if it is still there. Newest first."""
    found = [
        *((case.sent_at, _summary(case), case.id) for case in history.cases),
        *((each.at, _kept(each), None) for each in history.kept),
    ]
    return sorted(found, key=lambda entry: entry[0], reverse=True)


def record_of(history: History, policy: Policy) -> str:
    return (wording.RECORD if history else wording.CLEAN_RECORD).format(
        cases=shared.counted(history.confirmed, "confirmed case"),
        actions=shared.counted(history.sanctions, "action"),
        days=shared.counted(policy.retention_days, "day"),
    )


def _summary(case: Case) -> str:
    return _line(shared.CASE.format(id=case.id), case.offence, case.sanctions)


def _kept(kept: KeptSanction) -> str:
    return _line(wording.CASE_GONE, kept.reason, [kept])


def _line(name: str, offence: Reason | None, sanctions: Iterable[Action | KeptSanction]) -> str:
    tags = [offence.rule.wording.tag or offence.value] if offence else []
    given = (NAMES[each.act] + f" of {each.length}" * bool(each.length) for each in sanctions)
    return " · ".join((name, *tags, *given))
