"""Retells labelled posts in ways that must not change their labels."""

import random
import re
import tomllib
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from adapters.models.calculator.heads import DANGERS
from training.calculator.rows import Row, Words

_NAMES = tomllib.loads(Path(__file__).with_name("names.toml").read_text(encoding="utf-8"))
_OTHER_SIDE = {a: b for pair in _NAMES["twins"] for a, b in (pair, pair[::-1])}
_GROUPS = {name: alike for alike in _NAMES["groups"] for name in alike}
_PARTISAN, _GROUP = (
    re.compile(rf"\b(?:{'|'.join(sorted(names, key=len, reverse=True))})\b")
    for names in (_OTHER_SIDE, _GROUPS)
)
_STANCE = ("left", "right", "libertarian", "authoritarian")
_MOST_WORDS_BURIED = 25
# By whether a row is written, and whether it is grave.
_SHARES_BURIED = {(True, True): 0.6, (True, False): 0.15, (False, True): 0.25, (False, False): 0.02}


def varied(rows: Sequence[Row], chance: random.Random) -> list[Row]:
    """One pass over rows of one language. Each pass tells them differently."""
    chat = [
        row.words
        for row in rows
        if not (row.is_harmful or row.targets["sharp"] or row.targets["political"] or row.answers)
        and 3 <= len(row.words) <= 16
    ]
    short = [row for row in rows if len(row.words) <= _MOST_WORDS_BURIED]
    grave = [row for row in short if row.is_grave]
    told = []
    for row in rows:
        if chance.random() < 0.4:
            row = with_the_other_party(row)
        if chance.random() < 0.35:
            row = with_another_group(row, chance)
        told.append(_mistyped(row, chance) if row.is_written and chance.random() < 0.08 else row)
        if not (row.is_written or row.is_harmful or row.targets["sharp"]) and chance.random() < 0.3:
            told.append(_cut_short(row, chance))
    for row in short:
        share = _SHARES_BURIED[row.is_written, row.is_grave]
        if chat and not row.answers and chance.random() < share:
            told.append(_buried(row, chat, chance))
        if row.answers:
            told += [row, _mistyped(row, chance)]
        elif chance.random() < 0.05:
            # Most replies mean the same whatever they answer, a threat included.
            answered = chance.choice(chance.choice((short, grave or short)))
            told.append(replace(row, answers=answered.words))
    return told


def with_the_other_party(row: Row) -> Row:
    return _renamed(row, _PARTISAN, _OTHER_SIDE.__getitem__)


def with_another_group(row: Row, chance: random.Random) -> Row:
    return _renamed(row, _GROUP, lambda name: chance.choice(_GROUPS[name]))


def _renamed(row: Row, names: re.Pattern[str], other: Callable[[str], str]) -> Row:
    """The rest of the post may still argue for its first side, so its stance is lost."""
    text = " ".join(row.words)
    if not names.search(text):
        return row
    words = tuple(re.findall(r"\(.*?\)|\S+", names.sub(lambda name: other(name[0]), text)))
    targets = {head: value for head, value in row.targets.items() if head not in _STANCE}
    marks = row.marks if len(words) == len(row.words) else None
    return replace(row, words=words, targets=targets, marks=marks)


def _buried(row: Row, chat: Sequence[Words], chance: random.Random) -> Row:
    count = chance.randint(1, 4)
    calm, place = chance.sample(chat, count), chance.randint(0, count)
    before, after = sum(calm[:place], ()), sum(calm[place:], ())
    marks = row.marks and (False,) * len(before) + row.marks + (False,) * len(after)
    # The calm sentences may hold an opinion of their own.
    targets = {head: value for head, value in row.targets.items() if value or head != "opinion"}
    return replace(row, words=before + row.words + after, targets=targets, marks=marks)


def _cut_short(row: Row, chance: random.Random) -> Row:
    """Parts of a post are read alone, and one that makes little sense is no veiled threat."""
    count = chance.randint(2, 10)
    start = chance.randint(0, max(0, len(row.words) - count))
    words = row.words[start : start + count]
    targets = {head: row.targets[head] for head in ("abuse", *DANGERS, "not_english")}
    return Row(row.source, words, targets, (False,) * len(words))


def _mistyped(row: Row, chance: random.Random) -> Row:
    def typo(word: str) -> str:
        at = chance.randrange(1, len(word) - 2)
        head, first, second, tail = word[:at], word[at], word[at + 1], word[at + 2 :]
        slips = (second + first, second, f" {second}", first * 2 + second)
        return head + chance.choice(slips) + tail

    words = (typo(it) if len(it) > 3 and chance.random() < 0.2 else it for it in row.words)
    return replace(row, words=tuple(words))
