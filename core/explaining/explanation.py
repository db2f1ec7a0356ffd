"""What the checker, the validator and the justifier found. It holds none of the post's words."""

from dataclasses import dataclass
from enum import StrEnum


class Kind(StrEnum):
    FACT = "fact"
    OPINION = "opinion"


class Bias(StrEnum):
    HIGH = "high"
    LOW = "low"


class Device(StrEnum):
    """How a phrase is loaded."""

    INSULT = "insult"
    LABEL = "label"
    CHARGE = "charge"
    EXAGGERATION = "exaggeration"
    SLANT = "slant"
    # Only explanations that earlier versions stored have these.
    ALARM = "alarm"
    BLAME = "blame"
    MOCKERY = "mockery"
    PRAISE = "praise"
    INSINUATION = "insinuation"


@dataclass(frozen=True)
class Phrase:
    """A stretch of the post as it was written, before any cleaning."""

    start: int
    end: int
    # None for a word that caused a flag, and is loaded in none of these ways.
    device: Device | None = None


@dataclass(frozen=True)
class Explanation:
    # None for a flag's, which no checker has seen.
    kind: Kind | None
    bias: Bias
    # In the post's order. They never overlap.
    phrases: tuple[Phrase, ...] = ()

    def wordings(self, post: str) -> list[str]:
        """Each phrase once, exactly as the post has it."""
        return list(dict.fromkeys(post[phrase.start : phrase.end] for phrase in self.phrases))
