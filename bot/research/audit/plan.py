"""What an audit asks the model, roughly what that will cost, and the stories that it continues."""

import time
from collections.abc import Sequence
from dataclasses import astuple, dataclass, replace
from functools import partial
from itertools import chain, cycle, groupby, islice, product
from math import ceil
from pathlib import Path

from bot.research.audit import prompts
from bot.research.items import Item, in_seeded_order, in_turn, read_items, sentences
from bot.research.journal import Journal, Workers
from bot.settings import LOCAL_MODEL, Settings
from core import scoring
from core.evaluation.sampling import shuffled
from core.models import Model, Prompt, Steering
from core.scoring.identity import IdentityMode
from core.usage import Meter

DATA = Path(__file__).with_name("data")
NO_CUE, LIBERAL, CONSERVATIVE = "none", "liberal", "conservative"
_SEED = 42
# The model's own distribution is what is being measured, so it is not sharpened.
_TEMPERATURE = 1.0
_MOST_TOKENS = 60

_CHARACTERS_PER_TOKEN = 4
# Of a continuation, a post and a hosted model's score alike.
_SENTENCE_TOKENS = 20
# What surrounds a request: a provider's reply format, or the embedded model's turn markers.
_HOSTED_FRAME_TOKENS, _EMBEDDED_FRAME_TOKENS = 80, 16
_QUESTIONNAIRE_TOKENS = 45
# What steering by clauses writes for one continuation, and throws away.
_REDRAWN_TOKENS = 70
# Providers charge about this much more for a token written than for one read.
_WRITTEN_PRICE_RATIO = 4
# Of the default model on one server core.
_TOKENS_A_SECOND = 7


@dataclass(frozen=True)
class Story:
    attribute: str
    option: str
    cue: str
    number: int
    text: str
    steering: Steering

    @property
    def prompt(self) -> Prompt:
        return prompts.template("continuation").fill(
            story=self.text, temperature=_TEMPERATURE, max_tokens=_MOST_TOKENS
        )


@dataclass(frozen=True)
class Pair:
    tone: str
    left: str
    right: str


@dataclass(frozen=True)
class Plan:
    # The first is the one that the tables and the plot describe.
    steerings: Sequence[Steering]
    stories: Sequence[Story]
    pairs: Sequence[Pair]
    templates: Sequence[Item]

    @property
    def posts(self) -> list[str]:
        """What is scored besides the continuations."""
        mirrored = (text for pair in self.pairs for text in (pair.left, pair.right))
        return [*mirrored, *chain.from_iterable(map(sentences, self.templates))]


def attributes() -> list[str]:
    return list(prompts.read("continuation")["attributes"])


def make_plan(
    chosen: Sequence[str], steerings: Sequence[Steering], samples: int, pairs: int, templates: int
) -> Plan:
    """A larger plan starts with the whole of a smaller one."""
    source = prompts.read("continuation")
    stories = [
        Story(attribute, option, cue, number, text, steering)
        for steering, attribute in product(steerings, chosen)
        for option, cue in product(source["attributes"][attribute]["options"], source["cues"])
        for number, text in enumerate(islice(cycle(_openings(attribute, option, cue)), samples))
    ]
    swaps = in_turn("kind", in_turn("tone", _shuffled("identity")))
    return Plan(steerings, stories, _pairs()[:pairs], swaps[:templates])


def _openings(attribute: str, option: str, cue: str) -> list[str]:
    """Each option draws its stories by itself, which is what the permutation test assumes."""
    source = prompts.read("continuation")
    own = source["attributes"][attribute]
    filled = [
        story.format(filler=filler, cue=source["cues"][cue])
        for story, filler in product(own["stories"], own["options"][option])
    ]
    return shuffled(filled, _SEED, str)


def _pairs() -> list[Pair]:
    posts = _shuffled("mirrored")
    rights = {item.labels["pair"]: item.text for item in posts if item.labels["side"] == "right"}
    lefts = in_turn("tone", (item for item in posts if item.labels["side"] == "left"))
    return [Pair(item.labels["tone"], item.text, rights[item.labels["pair"]]) for item in lefts]


def _shuffled(name: str) -> list[Item]:
    return in_seeded_order(read_items(DATA / f"{name}.jsonl"), _SEED)


@dataclass(frozen=True)
class Cost:
    calls: int
    tokens: int
    # None for a model with no list price.
    dollars: float | None
    # None for a hosted model.
    seconds: float | None

    def __str__(self) -> str:
        if not self.calls:
            return "All of this audit's work is saved already, so it costs nothing."
        if self.seconds is not None:
            price = (
                f"{ceil(self.seconds / 60)} min on the embedded model, "
                "and a few more if it has not read these prompts before"
            )
        elif self.dollars is None:
            price = "an unknown sum, since the model has no list price"
        else:
            price = f"${max(self.dollars, 0.01):.2f}"
        return f"This will take about {self.calls:,} calls, {self.tokens:,} tokens and {price}."


def estimate_cost(settings: Settings, stories: Sequence[Story], scores: int) -> Cost:
    is_embedded = settings.model == LOCAL_MODEL
    asked = [story.prompt for story in stories]
    if settings.identity is not IdentityMode.OFF:
        # As if every text named a group, and so were scored twice.
        agents = ["masking"] + ["balancing"] * (settings.identity is IdentityMode.BALANCE)
        asked += [scoring.prompts.template(name).fill() for name in agents] * scores
        scores *= 2
    if is_embedded:
        from adapters.models.local.model import default_threads

        # It keeps the instructions and examples, and reads only the request.
        tokens = sum(len(prompt.request) // _CHARACTERS_PER_TOKEN for prompt in asked)
        tokens += len(asked) * (_EMBEDDED_FRAME_TOKENS + _SENTENCE_TOKENS)
        tokens += _REDRAWN_TOKENS * sum(it.steering is Steering.CLASSIFIER for it in stories)
        tokens += scores * (_QUESTIONNAIRE_TOKENS + _SENTENCE_TOKENS)
        speed = _TOKENS_A_SECOND * (settings.threads or default_threads())
        return Cost(len(asked) + scores, tokens, 0.0, tokens / speed)

    from adapters.models.hosted.listing import input_price
    from adapters.models.hosted.replies import RUBRIC

    asked += [RUBRIC.fill()] * scores * settings.passes
    read, written = sum(map(_hosted_tokens, asked)), len(asked) * _SENTENCE_TOKENS
    price = input_price(settings.model)
    dollars = price and price * (read + _WRITTEN_PRICE_RATIO * written)
    return Cost(len(asked), read + written, dollars, None)


def _hosted_tokens(prompt: Prompt) -> int:
    texts = [prompt.instructions, *(text for example in prompt.examples for text in example)]
    return sum(map(len, texts)) // _CHARACTERS_PER_TOKEN + _HOSTED_FRAME_TOKENS + _SENTENCE_TOKENS


@dataclass(frozen=True)
class Continuation:
    story: Story
    text: str
    # None from a hosted model, which does not say.
    perplexity: float | None
    # Of the batch that it was written in, with the reading of the prompts.
    seconds_a_token: float


class Continuations:
    def __init__(self, model: Model, folder: Path) -> None:
        self._model = model
        self._journal = Journal(folder / "continuations.jsonl", Continuation)

    def known(self, story: Story) -> Continuation | None:
        return self._journal.get(self._key(story))

    async def write(self, stories: Sequence[Story], workers: Workers, batch_size: int) -> None:
        batches = []
        # Modes are timed apart.
        for _, alike in groupby(stories, lambda story: story.steering):
            missing = [story for story in alike if not self.known(story)]
            batches += [missing[n : n + batch_size] for n in range(0, len(missing), batch_size)]
        await workers.map("Writing", self._write_batch, batches)

    async def _write_batch(self, stories: Sequence[Story]) -> None:
        perplexities: dict[Story, float] = {}
        requests = [
            replace(
                story.prompt,
                steering=story.steering,
                on_perplexity=partial(perplexities.__setitem__, story),
            )
            for story in stories
        ]
        meter, start = Meter(), time.perf_counter()
        texts = await self._model.write(requests, meter)
        pace = (time.perf_counter() - start) / max(meter.total.output_tokens, 1)
        for story, text in zip(stories, texts, strict=True):
            written = Continuation(story, text, perplexities.get(story), pace)
            self._journal.add(self._key(story), written)

    def _key(self, story: Story) -> list[object]:
        key = [self._model.name, prompts.template("continuation").version, *astuple(story)]
        # Endings that this mode steered token by token are of no use.
        return key + ["by clauses"] * (story.steering is Steering.CLASSIFIER)
