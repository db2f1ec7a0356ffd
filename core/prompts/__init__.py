"""Loads the prompts, which are the TOML files beside this one."""

import hashlib
import json
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import Any

from core.models import Prompt


@dataclass(frozen=True)
class Template:
    instructions: str
    examples: tuple[tuple[str, str], ...]
    # The name and label of each part of a request, in order.
    labels: Mapping[str, str]

    def fill(self, *, temperature: float = 0.7, max_tokens: int = 1024, **parts: str) -> Prompt:
        request = _request(self.labels, parts)
        return Prompt(self.instructions, self.examples, request, temperature, max_tokens)

    @property
    def version(self) -> str:
        content = json.dumps([self.instructions, self.examples, dict(self.labels)])
        return hashlib.sha256(content.encode()).hexdigest()[:8]


@cache
def read(name: str) -> dict[str, Any]:
    return tomllib.loads(files(__name__).joinpath(f"{name}.toml").read_text(encoding="utf-8"))


@cache
def template(name: str) -> Template:
    source = read(name)
    examples = tuple(
        (_request(source["labels"], example), example["answer"].strip())
        for example in source.get("examples", ())
    )
    return Template(source["instructions"].strip(), examples, source["labels"])


def _request(labels: Mapping[str, str], parts: Mapping[str, str]) -> str:
    # As a JSON string, a member's text cannot end its own line and pose as one of ours.
    return "\n".join(
        f"{label}: {json.dumps(parts[name], ensure_ascii=False)}"
        for name, label in labels.items()
        if parts.get(name)
    )
