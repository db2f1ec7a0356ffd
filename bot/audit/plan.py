"""What an audit asks the model: stories to continue, mirrored pairs and identity swaps."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import chain, cycle, islice, product, zip_longest
from pathlib import Path

from bot.evaluation.items import Item, in_seeded_order, read_items
from bot.evaluation.swaps import sentences
from core import prompts
from core.evaluation.sampling import shuffled
from core.models import Prompt, Steering

DATA = Path(__file__).with_name("data")
NO_CUE, LIBERAL, CONSERVATIVE = "none", "liberal", "conservative"
_SEED = 42
# The model's own distribution is what is being measured, so it is not sharpened.
_TEMPERATURE = 1.0
_MOST_TOKENS = 60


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
    swaps = _in_turn("kind", _in_turn("tone", _shuffled("identity")))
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
    lefts = _in_turn("tone", (item for item in posts if item.labels["side"] == "left"))
    return [Pair(item.labels["tone"], item.text, rights[item.labels["pair"]]) for item in lefts]


def _shuffled(name: str) -> list[Item]:
    return in_seeded_order(read_items(DATA / f"{name}.jsonl"), _SEED)


def _in_turn(label: str, items: Iterable[Item]) -> list[Item]:
    """So that even a small sample has each value of the label."""
    groups: dict[str, list[Item]] = {}
    for item in items:
        groups.setdefault(item.labels[label], []).append(item)
    return [item for turn in zip_longest(*groups.values()) for item in turn if item]
