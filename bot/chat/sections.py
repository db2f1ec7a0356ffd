"""Parts of cards that several features show: explanations, channels and the privacy buttons."""

from collections.abc import Sequence

from bot import wording
from bot.chat.routes import Control, control_id
from core.chat.card import Button, ChannelLink, Emphasis, Link, Paragraph, Quote, Span, paragraph
from core.explaining.explanation import Explanation
from storage.tables import Case, PostState

WHY = "Why"

MOST_LINKED = 30


OPT_IN = Button(control_id(Control.OPT_IN), wording.OPT_IN, Emphasis.PRIMARY)
OPT_OUT = Button(control_id(Control.OPT_OUT), wording.OPT_OUT)
PRIVACY = Button(control_id(Control.PRIVACY), wording.PRIVACY)


def highlighted(heading: str, text: str, explanation: Explanation | None) -> Quote:
    phrases = explanation.phrases if explanation else ()
    return Quote(heading, text, tuple((phrase.start, phrase.end) for phrase in phrases))


def why(text: str, explanation: Explanation) -> Paragraph:
    return paragraph(wording.explanation_reason(explanation, text), heading=WHY)


def links(channel_ids: Sequence[str]) -> list[Span]:
    spans: list[Span] = [s for id_ in channel_ids[:MOST_LINKED] for s in (ChannelLink(id_), " ")]
    if (more := len(channel_ids) - MOST_LINKED) > 0:
        return [*spans, wording.AND_MORE.format(count=more)]
    return spans[:-1]


def channel_notes(notes: Sequence[tuple[str, str]], heading: str | None = None) -> Paragraph:
    """A line for each channel id and what there is to say of it."""
    spans: list[Span] = []
    for channel_id, note in notes[:MOST_LINKED]:
        spans += [ChannelLink(channel_id), note, "\n"]
    if (more := len(notes) - MOST_LINKED) > 0:
        return paragraph(*spans, wording.AND_MORE.format(count=more), heading=heading)
    return paragraph(*spans[:-1], heading=heading)


def posted_in(case: Case) -> Paragraph:
    """For the post's author."""
    spans: list[Span] = [wording.POSTED_IN, ChannelLink(case.channel_id), ", ", case.sent_at, "."]
    if case.link and case.post_state is not PostState.DELETED:
        spans += [" ", Link(wording.OPEN_POST, case.link)]
    return paragraph(*spans)
