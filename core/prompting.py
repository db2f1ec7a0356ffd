"""Loads prompts, which are TOML files in a `prompts` folder beside the code that sends them."""

import hashlib
import json
import tomllib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from core.models import Prompt


@dataclass(frozen=True)
class Template:
    instructions: str
    examples: tuple[tuple[str, str], ...]
    # The name and label of each part of a request, in order.
    labels: Mapping[str, str]

    def fill(
        self, *, temperature: float = 0.7, max_tokens: int = 1024, **parts: str | None
    ) -> Prompt:
        request = labelled_lines(self.labels, parts)
        return Prompt(self.instructions, self.examples, request, temperature, max_tokens)

    def fill_in_order(self, parts: Iterable[tuple[str, str]]) -> Prompt:
        """Fill a request whose parts may repeat."""
        request = "\n".join(labelled_lines(self.labels, {name: text}) for name, text in parts)
        return Prompt(self.instructions, self.examples, request)

    @property
    def version(self) -> str:
        return fingerprint([self.instructions, self.examples, dict(self.labels)])


class Prompts:
    def __init__(self, beside: str) -> None:
        self._folder = Path(beside).with_name("prompts")

    def read(self, name: str) -> dict[str, Any]:
        return _read(self._folder / f"{name}.toml")

    def template(self, name: str) -> Template:
        """A file with `examples_from` shows that file's examples, under its own labels."""
        source = self.read(name)
        labels, shown = source["labels"], self.read(source.get("examples_from", name))
        examples = (
            (labelled_lines(labels, it), it["answer"].strip()) for it in shown.get("examples", ())
        )
        return Template(source["instructions"].strip(), tuple(examples), labels)


@cache
def _read(file: Path) -> dict[str, Any]:
    return tomllib.loads(file.read_text(encoding="utf-8"))


def chat_messages(
    instructions: str, examples: Iterable[tuple[str, str]], request: str
) -> list[dict[str, str]]:
    turns = [("system", instructions)]
    for asked, answer in examples:
        turns += [("user", asked), ("assistant", answer)]
    return [{"role": role, "content": content} for role, content in [*turns, ("user", request)]]


def labelled_lines(labels: Mapping[str, str], parts: Mapping[str, str | None]) -> str:
    # As a JSON string, a member's text cannot end its own line and pose as one of ours.
    return "\n".join(
        f"{label}: {json.dumps(parts[name], ensure_ascii=False)}"
        for name, label in labels.items()
        if parts.get(name)
    )


def fingerprint(content: object) -> str:
    return hashlib.sha256(json.dumps(content).encode()).hexdigest()[:8]
