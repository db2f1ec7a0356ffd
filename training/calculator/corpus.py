"""Puts together everything that the encoder is fitted on."""

import random
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path

from adapters.models.calculator.reading import AFTER_CONTEXT
from core.text.cleaning import clean
from training.calculator.examples import Example, read_examples
from training.calculator.labels import KINDS, Row
from training.calculator.restyling import aim_at_a_name, restyle, swap_names
from training.calculator.sources import SOURCES, read_contrasts, read_source

_COPIES = 3
_COPIES_WITH_SLOTS = 5
# A side follows from the cause and the attitude to it together, which takes many rows to learn.
_COPIES_FOR_OR_AGAINST = 130
_SWAPPED_SHARE = 0.4
_COMPOSED_ROWS = 600
_FRAMES = {
    "rebuke": (
        'Please stop posting things like "{}". It helps nobody.',
        '"{}" is an awful thing to say.',
        'Someone in here wrote "{}" and I think that is out of line.',
        'Saying "{}" is hateful, and you should apologise.',
        'You can\'t say "{}" here.',
        'My uncle says "{}". I told him he is wrong.',
        'Why would anyone write "{}"? Not okay.',
        'If you really believe "{}", I feel sorry for you.',
        '"{}" Wow. That is just bigotry.',
        "I keep hearing that {}. It isn't true.",
        'Remarks like "{}" have no place here.',
        'It takes a really nasty person to post "{}".',
        'Stop it with the "{}" stuff, it is disgusting.',
        'Nobody who says "{}" is welcome in my house.',
        'Do you even hear yourself? "{}"? Shame on you.',
        'Writing "{}" gets you banned, and rightly so.',
    ),
    "report": (
        'The candidate said "{}", according to the local paper.',
        'One sign at the march read "{}".',
        "A caller on the radio claimed that {}.",
        "The senator said that {}.",
    ),
    # Quote marks alone, or with applause, change nothing.
    "": (
        '"{}"',
        '"{}" So true.',
        'He said "{}" and he is right.',
        '"{}" Well said!',
        'The speaker said "{}". About time somebody had the guts.',
        'My uncle says "{}" and I agree with every word.',
        '"{}" Exactly how I feel.',
        'Someone wrote "{}". Where is the lie?',
        'As the man on TV put it, "{}". Spot on.',
        '"{}" Nobody has ever said it better.',
    ),
}


def training_rows(folder: Path, chance: random.Random) -> list[Row]:
    public = []
    for source in SOURCES:
        rows = read_source(folder, source)
        for row in rows[: source.rows] * source.passes:
            public.append(_at_times_swapped(row, chance))
        aimed = filter(None, (aim_at_a_name(row, chance) for row in rows))
        public += islice(aimed, source.aimed_rows)
    contrasts = read_contrasts(folder)
    public += [_at_times_swapped(row, chance) for pair in contrasts for row in pair]
    # Edits are tidier than posts, and tidiness must not pass for civility.
    written = [_at_times_swapped(restyle(edit, chance), chance) for _, edit in contrasts]
    examples = list(read_examples())
    written += [
        restyle(row, chance)
        for example in examples
        for _ in range(_copies_of(example))
        for row in example.rows(chance)
    ]
    composer = _Composer(examples, chance)
    written += [row for _ in range(_COMPOSED_ROWS) for row in composer.rows()]
    return public + [Row(text, row.targets) for row in written if (text := clean(row.text))]


def _at_times_swapped(row: Row, chance: random.Random) -> Row:
    return swap_names(row, chance) if chance.random() < _SWAPPED_SHARE else row


def _copies_of(example: Example) -> int:
    if "{cause}" in example.pattern:
        return _COPIES_FOR_OR_AGAINST
    # Little public data says where a statement stands on the compass, least of all on y.
    is_placed = bool(example.stance & {"libertarian", "authoritarian"})
    return _COPIES_WITH_SLOTS if example.varies or is_placed else _COPIES


class _Composer:
    """Makes longer posts and short conversations out of the English examples."""

    def __init__(self, examples: Sequence[Example], chance: random.Random) -> None:
        self._examples = [each for each in examples if each.language == "en"]
        self._chance = chance

    def rows(self) -> Iterator[Row]:
        hostile = ("attack", "insult", "contempt", "dehumanising", "threat")
        # Calm sentences must not dilute a hostile one, nor add up to one.
        yield self._among_chat(self._any(*hostile))
        yield self._among_chat(self._any("opinion", "rant", "chat", "rebuke", "report"))
        for kind, frames in _FRAMES.items():
            for _ in range(2 if kind == "rebuke" else 1):
                quoted = self._any(*hostile)
                text = self._chance.choice(frames).format(quoted.text.rstrip("."))
                yield Row(text, KINDS[kind] if kind else quoted.targets)
        yield from self._conversations()

    def _among_chat(self, row: Row) -> Row:
        parts = [self._any("chat").text for _ in range(self._chance.randint(1, 4))]
        parts.insert(self._chance.randint(0, len(parts)), row.text)
        return Row(" ".join(part.rstrip(".") + "." for part in parts), row.targets)

    def _conversations(self) -> Iterator[Row]:
        """What went before says whether a bare insult is political, and whose it is."""
        topics = self._example("topic").rows(self._chance)
        author = self._chance.randrange(len(topics))
        side = author if len(topics) > 1 else 0.5
        yield self._after(topics[author], "sneer", {"political": 1.0, "right": side})
        opinion = self._any("opinion")
        answer = {"right": 1 - opinion.targets["right"]} if "right" in opinion.targets else {}
        yield self._after(opinion, "jab", {"political": 1.0, **answer})
        for kind in ("jab", "sneer"):
            yield self._after(self._any("chat", "rant", "aside"), kind, {})
        yield self._after(self._any("opinion", "topic", "attack"), "rant", {})

    def _after(self, earlier: Row, kind: str, targets: dict[str, float]) -> Row:
        before = [self._any("chat").text for _ in range(self._chance.randint(0, 1))]
        text = " ".join([*before, earlier.text]) + AFTER_CONTEXT + self._any(kind).text
        return Row(text, {"political": 0.0, **targets})

    def _any(self, *kinds: str) -> Row:
        return self._chance.choice(self._example(self._chance.choice(kinds)).rows(self._chance))

    def _example(self, kind: str) -> Example:
        return self._chance.choice([each for each in self._examples if each.kind == kind])
