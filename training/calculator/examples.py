"""Reads the model-written examples, and fills their slots. `examples/README.md` has the format."""

import random
import re
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from training.calculator.labels import KINDS, Row

FOLDER = Path(__file__).with_name("examples")
LEFT, RIGHT = 0, 1
_SLOT = re.compile(r"\{(\w+)\}")
_BY_SIDE = re.compile(r"\{([^{}|]*)\|([^{}|]*)\}")
_CHOICE = re.compile(r"<([^<>]+)>")
_OF_NO_SIDE = ("group", "member", "slur")
_TAKES_NO_SIDE = ("report", "topic", "rebuke")


@dataclass(frozen=True)
class Example:
    pattern: str
    kind: str
    stance: frozenset[str]
    language: str

    @property
    def varies(self) -> bool:
        return any(mark.search(self.pattern) for mark in (_SLOT, _BY_SIDE, _CHOICE))

    @property
    def is_mirrored(self) -> bool:
        names = set(_SLOT.findall(self.pattern)) - set(_OF_NO_SIDE)
        return bool(names or _BY_SIDE.search(self.pattern))

    def rows(self, chance: random.Random) -> list[Row]:
        """One row; or, if it is mirrored, the same words from each side."""
        pattern = _CHOICE.sub(lambda choice: chance.choice(choice[1].split("/")), self.pattern)
        sides = (LEFT, RIGHT) if self.is_mirrored else (None,)
        return [
            Row(self._filled(pattern, side, chance), self._targets(pattern, side)) for side in sides
        ]

    def _filled(self, pattern: str, author: int | None, chance: random.Random) -> str:
        def name(slot: re.Match[str]) -> str:
            choices = names()[self.language][slot[1]]
            if slot[1] not in _OF_NO_SIDE:
                choices = choices[author if "for" in self.stance else author == LEFT]
            return str(chance.choice(choices))

        return _SLOT.sub(name, _BY_SIDE.sub(lambda both: both[1 + (author == RIGHT)], pattern))

    def _targets(self, pattern: str, author: int | None) -> dict[str, float]:
        targets = dict(KINDS[self.kind])
        if self.kind in _TAKES_NO_SIDE:
            return targets
        if author is not None and "{power}" in pattern:
            targets |= {"authoritarian": author, "right": 0.5}
        elif author is not None:
            targets |= {"right": author, "political": 1.0}
            if _SLOT.search(pattern) and "{cause}" not in pattern:
                # A view of a party says nothing about authority.
                targets["authoritarian"] = 0.5
        elif self.kind == "threat" and _SLOT.search(pattern):
            targets |= {"political": 1.0, "right": 0.5, "authoritarian": 0.9}
        if self.stance & {"left", "right"}:
            targets["right"] = float("right" in self.stance)
        if self.stance & {"libertarian", "authoritarian"}:
            targets["authoritarian"] = float("authoritarian" in self.stance)
            targets.setdefault("right", 0.5)
        return targets


@cache
def names() -> dict[str, Any]:
    return tomllib.loads((FOLDER / "names.toml").read_text(encoding="utf-8"))


def read_examples() -> Iterator[Example]:
    for file in sorted(FOLDER.glob("*.txt")):
        language = file.stem if file.stem in names() else "en"
        kind, stance = "", frozenset[str]()
        for line in filter(None, file.read_text(encoding="utf-8").splitlines()):
            if line.startswith("# "):
                kind, *rest = line[2:].split()
                stance = frozenset(rest)
            else:
                yield Example(line, kind, stance, language)
