"""Frames a prompt in the model's own chat template."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import date
from functools import cache

from jinja2 import TemplateError
from jinja2.sandbox import ImmutableSandboxedEnvironment

from adapters.models.local.engine import Engine
from core.errors import InputError
from core.models import Prompt

_REQUEST_GOES_HERE = "POLQUAD-REQUEST"
# Some templates print the date, which would outdate every saved prefix daily.
_FIXED_DATE = date(2026, 1, 1)
_TRAINING_TAGS = re.compile(r"{%-?\s*(?:end)?generation\s*-?%}")

Examples = tuple[tuple[str, str], ...]


@dataclass(frozen=True)
class Framed:
    # The same for every request to one prompt.
    prefix: list[int]
    request: list[int]


class Chat:
    def __init__(self, engine: Engine) -> None:
        if engine.chat_template is None:
            raise InputError("The model file has no chat template. Use an instruction-tuned GGUF.")
        self._engine = engine
        environment = ImmutableSandboxedEnvironment(
            trim_blocks=True, lstrip_blocks=True, extensions=["jinja2.ext.loopcontrols"]
        )
        with _template_faults():
            self._template = environment.from_string(
                _TRAINING_TAGS.sub("{# #}", engine.chat_template)
            )
        self._surroundings = cache(self._tokenize_surroundings)

    def frame(self, prompt: Prompt) -> Framed:
        before, after = self._surroundings(prompt.instructions, prompt.examples)
        return Framed(before, self._engine.tokenize(prompt.request) + after)

    def _tokenize_surroundings(
        self, instructions: str, examples: Examples
    ) -> tuple[list[int], list[int]]:
        before, _, after = self._render(instructions, examples).partition(_REQUEST_GOES_HERE)
        engine = self._engine
        return (
            engine.opening + engine.tokenize(before, ours=True),
            engine.tokenize(after, ours=True),
        )

    def _render(self, instructions: str, examples: Examples) -> str:
        turns = [("system", instructions)]
        for request, answer in examples:
            turns += [("user", request), ("assistant", answer)]
        turns.append(("user", _REQUEST_GOES_HERE))
        with _template_faults():
            return self._template.render(
                messages=[{"role": role, "content": content} for role, content in turns],
                add_generation_prompt=True,
                enable_thinking=False,
                strftime_now=_FIXED_DATE.strftime,
                bos_token="",
                eos_token=self._engine.end_marker,
            )


@contextmanager
def _template_faults() -> Iterator[None]:
    try:
        yield
    except TemplateError as error:
        raise InputError(f"The model file's chat template cannot be used: {error}") from error
