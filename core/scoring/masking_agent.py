"""The masking agent: finds a text's social groups, and puts placeholders there."""

import tomllib
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import regex

from core.models import Writer
from core.scoring import prompts
from core.usage import Meter

_LISTED = regex.compile(r"([^,;()\n]+)\((\w+)\)")
# A longer "name" is a piece of the argument, which must not be hidden.
_MOST_WORDS = 3
# From the end of the alphabet, so that they are not taken for a question's options.
_LETTERS = "XYZWVUTSRQPNMLKJHGF"


@dataclass(frozen=True)
class Group:
    # As the text spells it.
    name: str
    placeholder: str


async def find_groups(writer: Writer, text: str, meter: Meter) -> tuple[Group, ...]:
    """The groups that the text names, in its order. The model is asked if our list has none."""
    names = {_stem(name) for name in known_groups(text) or await _ask(writer, text, meter)}
    if not names:
        return ()
    found: dict[str, str] = {}
    for mention in _mentions_of(names).finditer(text):
        if (stem := _stem(mention["name"])) in names:
            found.setdefault(stem, mention["name"])
    placeholder = prompts.read("masking")["placeholder"]
    placeholders = (placeholder.format(letter=letter) for letter in _LETTERS)
    return tuple(map(Group, found.values(), (each for each in placeholders if each not in text)))


def known_groups(text: str) -> list[str]:
    """The names from our English list, as the text spells them."""
    return [found["name"] for found in _known().finditer(text)]


def mask(text: str, groups: Iterable[Group]) -> str:
    placeholders = {_stem(group.name): group.placeholder for group in groups}
    if not placeholders:
        return text

    def replacement(mention: regex.Match[str]) -> str:
        placeholder = placeholders.get(_stem(mention["name"]))
        if placeholder is None:
            return mention[0]
        # "An" would give away the name's first letter.
        return f"{mention['article']} {placeholder}" if mention["article"] else placeholder

    return _mentions_of(placeholders).sub(replacement, text)


async def _ask(writer: Writer, text: str, meter: Meter) -> list[str]:
    prompt = prompts.template("masking").fill(text=text, temperature=0)
    [answer] = await writer.write([prompt], meter)
    listed = (
        name.strip(" \"'")
        for name, kind in _LISTED.findall(answer)
        if kind.lower() in prompts.read("masking")["masked_kinds"]
    )
    return [name for name in listed if 0 < len(name.split()) <= _MOST_WORDS]


def group_lists() -> dict[str, str]:
    return tomllib.loads(Path(__file__).with_name("social_groups.toml").read_text(encoding="utf-8"))


@cache
def _known() -> regex.Pattern[str]:
    lists: dict[str, Any] = {
        kind: [form for word in words.split() for form in (word, word.replace("-", " "))]
        for kind, words in group_lists().items()
    }
    return regex.compile(
        r"""\b(?: (?P<name> \L<anywhere>s? | (?-i:\L<with_capital>s?) | \d+-year-olds?
                         | (?<=who\ is\ )\L<of_people>
                         | \L<of_people>(?=\ (?:\L<gendered>|\L<people>)s?\b) )
                  (?:\ \L<gendered>s?)?
                | (?P<name> \L<gendered>s?) )\b""",
        regex.IGNORECASE | regex.VERBOSE,
        **lists,
    )


def _mentions_of(stems: Iterable[str]) -> regex.Pattern[str]:
    """Whole words, singular or plural. Scripts without capitals often have no spaces either."""
    return regex.compile(
        r"(?<!\p{Cased})(?:(?P<article>a)n? )?(?P<name>\L<names>s?)(?!\p{Cased})",
        regex.IGNORECASE,
        names=list(stems),
        cache_pattern=False,
    )


def _stem(name: str) -> str:
    # "US" is not "us".
    return name.lower().removesuffix("s") if len(name) > 2 else name
