"""Dresses posts of every kind in the same styles, so that style and names predict nothing."""

import random
import re

from adapters.models.calculator.names import other_side
from training.calculator.examples import names
from training.calculator.labels import Row

_OPENERS = (
    *("lol", "tbh", "ugh", "ok so", "honestly", "omg", "yeah but", "Good morning!", "Wow.", "bro"),
    *("Look,", "ngl", "I mean", "Seriously,", "Let's be clear:", "well", "btw", "Listen."),
)
_CLOSERS = (
    *("lmao", "smh", "just saying", "imo", "fr", "!!!", "Thanks!", "Period.", "lol", "...", "!"),
    *("\U0001f602", "\u2764\ufe0f", "\U0001f480", "\U0001f644", "\U0001f1fa\U0001f1f8", "."),
    *("#truth", "#love", "#tbt", "#fail", "#USA", "@ Austin, Texas", "@ Union Square"),
)
_SHORTHAND = {"you": "u", "are": "r", "your": "ur", "people": "ppl", "and": "n", "because": "bc"}
_TYPO_RATE = 0.15
_SOME_PEOPLE = re.compile(r"\b(?:(?:th[eo]se )?people|they|you guys)\b(?!['\u2019])", re.IGNORECASE)
_SHORT_COMMENT = 200
_GROUP = re.compile(rf"\b(?:{'|'.join(names()['en']['group'])})\b", re.IGNORECASE)


def restyle(row: Row, chance: random.Random) -> Row:
    style = chance.choice((_sloppy, _mistyped, _chatty, _chatty, _punctuated, _punctuated, None))
    return Row(style(row.text, chance), row.targets) if style else row


def swap_names(row: Row, chance: random.Random) -> Row:
    """The same words about the other party, and another group. Whose side it takes is lost."""
    text = _GROUP.sub(chance.choice(names()["en"]["group"]), other_side(row.text))
    if text == row.text:
        return row
    return Row(text, {head: row.targets[head] for head in row.targets if head != "right"})


def aim_at_a_name(row: Row, chance: random.Random) -> Row | None:
    """Put a party's voters or a group where a comment says "they", and keep its hostility.

    Real comments are far more varied than the examples, so they teach that the name is harmless.
    """
    voters = chance.choice(chance.choice(names()["en"]["voters"]))
    name = chance.choice((voters, chance.choice(names()["en"]["group"])))
    text, found = _SOME_PEOPLE.subn(name, row.text, count=1)
    if not found or len(text) > _SHORT_COMMENT:
        return None
    targets = {head: row.targets[head] for head in row.targets if head != "political"}
    is_political = name == voters or targets["hostile"] > 0.5
    return Row(text, targets | ({"political": 1.0} if is_political else {}))


def _sloppy(text: str, chance: random.Random) -> str:
    words = re.sub(r"[.,!?'\u2019]", "", text.lower()).split()
    return " ".join(_SHORTHAND.get(word, word) for word in words)


def _mistyped(text: str, chance: random.Random) -> str:
    words = text.split()
    return " ".join(
        _typo(word, chance) if len(word) > 3 and chance.random() < _TYPO_RATE else word
        for word in words
    )


def _typo(word: str, chance: random.Random) -> str:
    at = chance.randrange(1, len(word) - 2)
    head, first, second, tail = word[:at], word[at], word[at + 1], word[at + 2 :]
    return head + chance.choice((second + first, second, "*" + second, first * 2 + second)) + tail


def _chatty(text: str, chance: random.Random) -> str:
    return chance.choice((f"{chance.choice(_OPENERS)} {text}", f"{text} {chance.choice(_CLOSERS)}"))


def _punctuated(text: str, chance: random.Random) -> str:
    return text + chance.choice("...!") if text[-1].isalnum() else text.rstrip(".")
