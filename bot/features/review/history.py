"""A member's history, as moderators see it. It holds no score or position."""

from collections.abc import Iterator
from datetime import datetime

from bot import wording as shared
from bot.chat.cases import opening
from bot.chat.sanctions import NAMES
from bot.features.review import wording
from core.chat.card import Card, ChannelLink, Paragraph, Quote, Section, Span, paragraph
from core.chat.policy import Policy
from core.scoring.reasons import Reason
from storage.cases.history import History
from storage.tables import Action, Case, KeptSanction

_LISTED = 10
_LISTED_ON_A_CASE = 3
_PASSAGE_CHARACTERS = 200


def history_card(name: str, history: History, policy: Policy) -> Card:
    sections: list[Section] = [paragraph(record_of(history, policy))]
    for case in history.cases[:_LISTED]:
        words = shared.passage(case.text or "", case.causes, _PASSAGE_CHARACTERS)
        sections += [
            Quote(_summary(case), words),
            paragraph(ChannelLink(case.channel_id), ", ", case.sent_at),
        ]
    sections += (paragraph(each.at, f": {_kept(each)}") for each in history.kept[:_LISTED])
    if more := len(history.cases[_LISTED:]) + len(history.kept[_LISTED:]):
        sections.append(paragraph(shared.AND_MORE.format(count=more)))
    buttons = tuple(map(opening, history.cases[:_LISTED]))
    return Card(wording.HISTORY_TITLE.format(name=name), tuple(sections), buttons=buttons)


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
    sanctions = map(_sanction, case.sanctions)
    return " · ".join((shared.CASE.format(id=case.id), *_offence(case.offence), *sanctions))


def _kept(kept: KeptSanction) -> str:
    return " · ".join((wording.CASE_GONE, *_offence(kept.reason), _sanction(kept)))


def _sanction(sanction: Action | KeptSanction) -> str:
    return NAMES[sanction.act] + f" of {sanction.length}" * bool(sanction.length)


def _offence(reason: Reason | None) -> Iterator[str]:
    if reason:
        yield reason.rule.wording.tag or reason.value
