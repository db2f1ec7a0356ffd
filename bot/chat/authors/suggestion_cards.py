"""What an author sees of their case. It names no quadrant, no moderator and no reporter."""

from bot import wording
from bot.chat import explanation_sections
from bot.chat.authors import words
from bot.chat.controls import Action, direct_control_id
from core.card import Button, Card, ChannelLink, Link, Paragraph, Quote, Section, Span, paragraph
from storage.tables import AppealState, Case, Origin, PostState, ReviewStatus


def suggestion_card(case: Case) -> Card:
    if case.text is None or case.suggestion_text is None:
        return Card(words.SUGGESTION_TITLE, (paragraph(words.SUGGESTION_ERASED),))
    cause = words.WHY_REPORTED if case.origin is Origin.REPORT else words.WHY_FLAGGED
    sender = words.WHY_NUDGE if case.is_nudge else words.WHY_MODERATOR
    sections: list[Section] = [
        _where(case),
        explanation_sections.highlighted(words.YOUR_POST, case.text, case.shown_explanation),
        Quote(words.SUGGESTED_WORDING, case.suggestion_text),
        paragraph(cause + sender, heading=words.WHY),
    ]
    if explanation := case.shown_explanation:
        sections += explanation_sections.why(case.text, explanation, heading=words.HOW_IT_READS)
    if case.appeal_state:
        sections.append(paragraph(words.APPEALS[case.appeal_state], heading=words.APPEAL_TITLE))
    elif change := _change(case):
        sections.append(paragraph(change))
    appeal = Button(direct_control_id(Action.APPEAL, case.community, case.id), words.APPEAL_BUTTON)
    return Card(
        words.SUGGESTION_TITLE,
        tuple(sections),
        footer=words.SUGGESTION_FOOTER,
        buttons=(appeal,) if case.may_be_appealed else (),
    )


def outcome_card(case: Case) -> Card:
    """It quotes nothing, since erasure could not reach it."""
    outcome = words.APPEALS[case.appeal_state or AppealState.OPEN]
    return Card(words.APPEAL_TITLE, (paragraph(outcome), _where(case)))


def _where(case: Case) -> Paragraph:
    spans: list[Span] = [words.POSTED_IN, ChannelLink(case.channel_id), "."]
    if case.link and case.post_state is not PostState.DELETED:
        spans += [" ", Link(wording.OPEN_POST, case.link)]
    return paragraph(*spans)


def _change(case: Case) -> str | None:
    if case.status is ReviewStatus.DISMISSED:
        return words.SINCE_DISMISSED
    changes = {PostState.CLEARED: words.SINCE_FIXED, PostState.DELETED: words.SINCE_DELETED}
    return changes.get(case.post_state)
