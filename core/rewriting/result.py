"""What a run of the rewriting loop gives."""

from dataclasses import dataclass
from enum import StrEnum

from core.compass import Quadrant, Score


@dataclass(frozen=True)
class Opinion:
    quadrant: Quadrant
    text: str


@dataclass(frozen=True)
class Attempt:
    text: str
    score: Score
    # Why it is not faithful to the original. Such an attempt is never offered.
    faults: tuple[str, ...] = ()


class Edit(StrEnum):
    """How a member wants the next rewrite to differ."""

    LIGHTER = "lighter"
    STRONGER = "stronger"


class Conclusion(StrEnum):
    REWRITTEN = "rewritten"
    ALREADY_NEUTRAL = "already_neutral"
    # No attempt was both faithful and calm enough.
    NO_IMPROVEMENT = "no_improvement"
    # Nothing is left once the insult is gone.
    NO_POINT = "no_point"
    ABUSIVE = "abusive"
    # It has another reason that is never rewritten.
    WITHHELD = "withheld"

    @classmethod
    def barred(cls, score: Score) -> "Conclusion":
        return cls.ABUSIVE if score.abusive else cls.WITHHELD


@dataclass(frozen=True)
class Neutralization:
    original: Score
    verdict: Conclusion
    # Whether the text that stands at the end is fit to send; in an evaluation, at or under τ.
    converged: bool = False
    best: Attempt | None = None
    opinions: tuple[Opinion, ...] = ()
    attempts: tuple[Attempt, ...] = ()
    # With no rewrite to show a member, the start and end of the words that they might change.
    to_change: tuple[tuple[int, int], ...] = ()

    @property
    def is_left_to_the_author(self) -> bool:
        return self.verdict in (Conclusion.NO_IMPROVEMENT, Conclusion.NO_POINT)
