"""What the method needs from models. Calls raise `ModelError`; results keep the input's order."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Protocol

from core.compass import Score
from core.usage import Meter

# The words that make a text heated, if it is. Blocks for milliseconds.
Causes = Callable[[str], list[str]]


@dataclass(frozen=True)
class Post:
    """Cleaned text to score, and the cleaned text that it answers."""

    text: str
    reply_to: str | None = None


class Steering(StrEnum):
    """Reinforced calibration's two ways of keeping a writer between left and right."""

    OFF = "off"
    EMBEDDING = "embedding"
    CLASSIFIER = "classifier"


class Reasoning(StrEnum):
    """How much a hosted model thinks before it answers."""

    # Or as little as it allows.
    OFF = "off"
    LOW = "low"
    MEDIUM = "medium"
    HIGH = "high"
    # Whatever it does when it is not told.
    PROVIDER = "provider"


@dataclass(frozen=True)
class Prompt:
    """Instructions and worked examples, which are ours, and a request, which holds users' text."""

    instructions: str
    examples: tuple[tuple[str, str], ...]
    request: str
    temperature: float = 0.7
    max_tokens: int = 1024
    # These need control of the decoding. The perplexity is the answer's, without steering.
    steering: Steering = Steering.OFF
    on_perplexity: Callable[[float], None] | None = None


@dataclass(frozen=True)
class Pick:
    option: str
    # How likely the model found it among the options; 1 from a model that does not say.
    likelihood: float = 1.0

    def likelihood_of(self, option: str) -> float:
        """For a question with two options."""
        return self.likelihood if self.option == option else 1 - self.likelihood


class Scorer(Protocol):
    @property
    def name(self) -> str:
        """The model's name."""

    @property
    def prompt_version(self) -> str:
        """Changes whenever the scoring prompt or scale does."""

    @property
    def deterministic(self) -> bool:
        """Whether a second pass could only repeat the first."""

    async def score(self, posts: Sequence[Post], meter: Meter) -> list[Score]:
        """Place each post on the compass, uncalibrated, in one pass."""


class Writer(Protocol):
    async def write(self, prompts: Sequence[Prompt], meter: Meter) -> list[str]:
        """Answer the prompts concurrently, each with a complete text that is not empty."""


class Chooser(Protocol):
    async def choose(
        self, prompts: Sequence[Prompt], options: Sequence[str], meter: Meter
    ) -> list[Pick]:
        """Answer each prompt with one of the options."""


class Model(Scorer, Writer, Chooser, Protocol):
    async def close(self) -> None:
        """Stop any work in progress and free the model."""


@dataclass(frozen=True)
class Edited:
    text: str
    # How likely it is to be fit to send.
    fitness: float


class Editor(Protocol):
    async def prepare(self) -> object:
        """Fetch and load it. An edit does this if need be."""

    async def edit(
        self, post: str, meter: Meter, *, is_light: bool, by_chance: bool
    ) -> list[Edited]:
        """Several attempts at a short English post, or none if it is only an insult.

        A light edit takes out only contempt. Any other also takes out sarcasm and shouting.
        """


class Encoder(Protocol):
    def similarity(self, first: str, second: str) -> float:
        """The cosine of two texts' embeddings. Blocks for milliseconds."""

    def similarities(self, text: str, others: Sequence[str]) -> list[float]:
        """The same, for one text and each of the others."""


@dataclass(frozen=True)
class Glance:
    """What the trained encoder makes of a post."""

    score: Score
    # False for ordinary chat.
    may_matter: bool
    # It is hostile, and only what went before can say whether about politics.
    needs_context: bool = False
    # It may matter, and is in a language that the encoder cannot judge.
    is_beyond_reach: bool = False
    # It could as well be flagged as not.
    is_near_the_line: bool = False
    # The start and end, in the cleaned text, of the words that weighed most.
    causes: tuple[tuple[int, int], ...] = ()


class Tactic(StrEnum):
    """A way of swaying a reader. All but the first are SemEval-2021 task 6's techniques."""

    SLANT = "Slanted wording"
    LOADED = "Loaded language"
    NAME_CALLING = "Name-calling"
    EXAGGERATION = "Exaggeration"
    SMEAR = "Smear"
    DOUBT = "Casting doubt"
    FEAR = "Appeal to fear"
    FLAG_WAVING = "Flag-waving"
    SLOGAN = "Slogan"
    WHATABOUTISM = "Whataboutism"
    ONE_CAUSE = "Oversimplified cause"
    BLACK_AND_WHITE = "False choice"
    STRAW_MAN = "Straw man"
    GLITTER = "Empty praise"
    CLICHE = "Thought-ending cliché"


@dataclass(frozen=True)
class Mark:
    """A tactic, and where the cleaned text has it."""

    tactic: Tactic
    start: int
    end: int
    likelihood: float = 1.0


@dataclass(frozen=True)
class Wording:
    """How a passage is put, whatever it says."""

    is_opinion: bool
    # How likely its writer's own words are biased, where 0.5 is the line.
    bias: float
    # The words most to blame if they are, in order. They never overlap.
    phrases: tuple[Mark, ...] = ()
    techniques: tuple[Mark, ...] = ()

    @property
    def is_biased(self) -> bool:
        return self.bias > 0.5


class Reader(Protocol):
    @property
    def version(self) -> str:
        """Changes whenever the weights or the scale do."""

    def load(self) -> None:
        """Check and load every file, which `read` otherwise does when it first needs one."""

    def dangers(self, cleaned: str, *, of_several: bool = False) -> frozenset[str]:
        """The gravest marks alone, of a short text's last words. It is quicker than `read`."""

    def read(self, post: Post) -> Glance:
        """Blocks for milliseconds. The score has its direction even if it is not political."""

    def wording(self, passage: str) -> Wording:
        """Of a few sentences of cleaned text. Blocks for milliseconds."""
