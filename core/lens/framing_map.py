"""What the agents find. `sentence` is always an index into the article's sentences."""

from dataclasses import dataclass
from enum import StrEnum
from itertools import groupby

from core.text.comparison import coverage

_SAME_POINT = 0.8


class Source(StrEnum):
    """What was read."""

    TEXT = "text"
    # A text with a link in it, which was not opened.
    TEXT_WITH_LINK = "text_with_link"
    PREVIEW = "preview"


class Side(StrEnum):
    PROGRESSIVE = "progressive"
    CONSERVATIVE = "conservative"


class Grade(StrEnum):
    """What a claim rests on, in and around the sentence that makes it."""

    EVIDENCED = "evidenced"
    ATTRIBUTED = "attributed"
    UNSUPPORTED = "unsupported"


@dataclass(frozen=True)
class Claim:
    text: str
    # None when that could not be told.
    grade: Grade | None
    # The sentence or passage that makes it.
    quote: str


@dataclass(frozen=True)
class Framing:
    side: Side
    # A line for each part of the article.
    views: tuple[str, ...] = ()
    omissions: tuple[str, ...] = ()


@dataclass(frozen=True)
class Technique:
    # Empty in some maps that earlier versions stored.
    name: str
    quote: str
    sentence: int


@dataclass(frozen=True)
class Findings:
    """The first four agents' work on one part of an article, or on all of it."""

    facts: tuple[str, ...] = ()
    claims: tuple[Claim, ...] = ()
    framings: tuple[Framing, ...] = ()
    techniques: tuple[Technique, ...] = ()
    sentences_checked: int = 0
    parts: int = 1
    # Those on which some agent gave no usable answer.
    incomplete_parts: int = 0
    # Those that are largely threats or dehumanising, which no agent restates.
    abusive_parts: int = 0

    @property
    def quotes(self) -> list[Technique]:
        """Each quote once, under all of its names."""
        by_place = groupby(self.techniques, lambda each: (each.quote, each.sentence))
        return [
            Technique(", ".join(each.name for each in named), *place) for place, named in by_place
        ]

    @property
    def is_framed(self) -> bool:
        """If not, the verifier and the analysts have not read the text."""
        return bool(self.facts or self.claims) or any(framing.views for framing in self.framings)


@dataclass(frozen=True)
class FramingMap:
    findings: Findings
    summary: str | None
    # What the summariser misses most.
    omission: str | None
    # None when an analyst, or the detector, gave nothing to compute it from.
    divergence: float | None
    manipulation: float | None
    model: str


def repeats(line: str, other: str) -> bool:
    return coverage(line, other) >= _SAME_POINT
