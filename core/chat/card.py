"""What the bot shows, written once for every platform.

Every string here is plain text. An adapter shows it literally, so that it can never become
markup or ping anyone, and cuts it, with an ellipsis, to the platform's limits.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime
from enum import StrEnum
from itertools import groupby

from core.text.mentions import Mention, readable


@dataclass(frozen=True)
class ChannelLink:
    channel_id: str


@dataclass(frozen=True)
class Link:
    label: str
    url: str


@dataclass(frozen=True)
class MemberLink:
    """Opens the member's profile. It is no mention, and pings nobody."""

    member_id: str
    name: str


# A time is shown in each reader's own zone.
Span = str | ChannelLink | Link | MemberLink | datetime


@dataclass(frozen=True)
class Paragraph:
    spans: tuple[Span, ...]
    heading: str | None = None


@dataclass(frozen=True)
class Quote:
    """A member's or a model's words, set apart from the bot's own."""

    heading: str
    text: str
    # The start and end of each stretch of the text to draw the eye to.
    highlights: tuple[tuple[int, int], ...] = ()

    def readable(self, names: Mapping[Mention, str]) -> "Quote":
        """With names for its mentions. Its highlights stay on the same words."""
        text, highlights = "", []
        for run, is_marked in self.runs():
            start, text = len(text), text + readable(run, names)
            if is_marked:
                highlights.append((start, len(text)))
        return replace(self, text=text, highlights=tuple(highlights))

    def runs(self) -> list[tuple[str, bool]]:
        """The whole text in order, and whether each run of it is highlighted."""
        marked = {at for start, end in self.highlights for at in range(len(self.text))[start:end]}
        grouped = groupby(enumerate(self.text), lambda place: place[0] in marked)
        return [("".join(letter for _, letter in run), is_marked) for is_marked, run in grouped]


@dataclass(frozen=True)
class Facts:
    """Short labelled values, side by side."""

    items: tuple[tuple[str, Span], ...]


Section = Paragraph | Quote | Facts


class Emphasis(StrEnum):
    PLAIN = "plain"
    PRIMARY = "primary"
    DANGER = "danger"


@dataclass(frozen=True)
class Button:
    # `v1:action:subject`, at most 100 characters.
    id: str
    label: str
    emphasis: Emphasis = Emphasis.PLAIN


@dataclass(frozen=True)
class Attachment:
    """A file. A `.png` is shown as a picture."""

    filename: str
    content: bytes


@dataclass(frozen=True)
class Card:
    title: str
    sections: tuple[Section, ...] = ()
    footer: str | None = None
    buttons: tuple[Button, ...] = ()
    # The roles or user groups that sending it pings. Nothing else on a card ever does.
    pings: tuple[str, ...] = ()


class Picks(StrEnum):
    # Channels that the bot can post a card in.
    TEXT_CHANNELS = "text_channels"
    # Those, and Discord's forums and voice channels.
    CHANNELS = "channels"
    MEMBERS = "members"
    GROUPS = "groups"


@dataclass(frozen=True)
class Picker:
    """The platform's own picker. Its values are ids."""

    name: str
    label: str
    picks: Picks
    many: bool = False
    initial: tuple[str, ...] = ()
    required: bool = True
    hint: str | None = None


@dataclass(frozen=True)
class Option:
    value: str
    label: str
    description: str | None = None


@dataclass(frozen=True)
class Choice:
    """One of at most 25 options."""

    name: str
    label: str
    options: tuple[Option, ...]
    initial: str | None = None
    required: bool = True
    hint: str | None = None


@dataclass(frozen=True)
class TextInput:
    name: str
    label: str
    initial: str = ""
    multiline: bool = False
    required: bool = True
    hint: str | None = None


Field = Picker | Choice | TextInput


@dataclass(frozen=True)
class Form:
    """A dialog of one to five fields. Its id has a button id's shape."""

    id: str
    title: str
    fields: tuple[Field, ...]
    submit_label: str = "Save"


@dataclass(frozen=True)
class Answers:
    """A submitted form: each field's values, by its name. A field left empty has none."""

    values: Mapping[str, tuple[str, ...]] = field(default_factory=dict)

    def all(self, name: str) -> tuple[str, ...]:
        return self.values.get(name, ())

    def one(self, name: str) -> str | None:
        return next(iter(self.all(name)), None)


def paragraph(*spans: Span, heading: str | None = None) -> Paragraph:
    return Paragraph(spans, heading)
