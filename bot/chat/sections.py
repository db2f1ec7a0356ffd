"""Puts a card together, and has the parts of cards that several features show."""

from collections.abc import Iterable, Sequence

from bot import wording
from bot.chat.routes import Control, control_id
from core.chat.card import (
    Button,
    Card,
    ChannelLink,
    Emphasis,
    Link,
    Paragraph,
    Quote,
    Section,
    Span,
    paragraph,
)
from core.explaining.explanation import Explanation
from storage.tables import Case, PostState

WHY = "Why"
MOST_LINKED = 30

OPT_IN = Button(control_id(Control.OPT_IN), wording.OPT_IN, Emphasis.PRIMARY)
OPT_OUT = Button(control_id(Control.OPT_OUT), wording.OPT_OUT)
PRIVACY = Button(control_id(Control.PRIVACY), wording.PRIVACY)

# A string is a paragraph. An empty part is left out of its card.
Part = Section | str | None


def compose(title: str, *parts: Part, footer: str = "", buttons: Iterable[Button] = ()) -> Card:
    sections = (paragraph(part) if isinstance(part, str) else part for part in parts if part)
    return Card(title, tuple(sections), footer or None, tuple(buttons))


def headed(heading: str, text: str | None) -> Part:
    return text and paragraph(text, heading=heading)


def quoted(heading: str, text: str | None) -> Part:
    return text and Quote(heading, text)


def linked(label: str, url: str | None) -> Part:
    return url and paragraph(Link(label, url))


def highlighted(heading: str, text: str, explanation: Explanation | None) -> Quote:
    phrases = explanation.phrases if explanation else ()
    return Quote(heading, text, tuple((phrase.start, phrase.end) for phrase in phrases))


def links(channel_ids: Sequence[str]) -> list[Span]:
    return _first_few([[ChannelLink(id_)] for id_ in channel_ids], " ")


def channel_notes(notes: Sequence[tuple[str, str]], heading: str | None = None) -> Paragraph:
    """A line for each channel id and what there is to say of it."""
    lines = [(ChannelLink(channel_id), note) for channel_id, note in notes]
    return paragraph(*_first_few(lines, "\n"), heading=heading)


def _first_few(items: Sequence[Sequence[Span]], between: str) -> list[Span]:
    if (more := len(items) - MOST_LINKED) > 0:
        items = [*items[:MOST_LINKED], [wording.AND_MORE.format(count=more)]]
    return [span for item in items for span in (between, *item)][1:]


def posted_in(case: Case) -> Paragraph:
    """For the post's author."""
    spans: list[Span] = [wording.POSTED_IN, ChannelLink(case.channel_id), ", ", case.sent_at, "."]
    if case.link and case.post_state is not PostState.DELETED:
        spans += [" ", Link(wording.OPEN_POST, case.link)]
    return paragraph(*spans)
