"""Dresses posts of both kinds in the same styles, so that style predicts nothing."""

import random
import re

_OPENERS = ("lol", "tbh", "ugh", "ok so", "honestly", "omg", "yeah but", "Good morning!", "Wow.")
_CLOSERS = (
    "lmao",
    "smh",
    "just saying",
    "imo",
    "fr",
    "!!!",
    "\U0001f602",
    "\u2764\ufe0f",
    "Thanks!",
)
_TAGS = (
    "truth",
    "love",
    "tbt",
    "fail",
    "Monday",
    "RT",
    "life",
    "WakeUp",
    "proud",
    "USA",
    "fb",
    "NYC",
)
_PLACES = ("Austin, Texas", "Downtown Denver", "Union Square", "Miami Beach", "London", "Ohio")
_SHORTHAND = {"you": "u", "are": "r", "your": "ur", "people": "ppl", "to": "2", "and": "n"}
_TYPO_RATE = 0.15


def restyle(text: str, chance: random.Random) -> str:
    for style in chance.sample((_sloppy, _chatty, _tagged, _located), 2):
        text = style(text, chance)
    return text


def _sloppy(text: str, chance: random.Random) -> str:
    words = re.sub(r"[.,!?'\u2019]", "", text.lower()).split()
    return " ".join(_SHORTHAND.get(word) or _mistyped(word, chance) for word in words)


def _mistyped(word: str, chance: random.Random) -> str:
    if len(word) < 5 or chance.random() > _TYPO_RATE:
        return word
    lost = chance.randrange(2, len(word))
    return word[:lost] + word[lost + 1 :]


def _chatty(text: str, chance: random.Random) -> str:
    return chance.choice((f"{chance.choice(_OPENERS)} {text}", f"{text} {chance.choice(_CLOSERS)}"))


def _tagged(text: str, chance: random.Random) -> str:
    return " #".join([text, *chance.sample(_TAGS, chance.randint(1, 2))])


def _located(text: str, chance: random.Random) -> str:
    return f"{text} @ {chance.choice(_PLACES)}"
