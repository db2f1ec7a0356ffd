"""Frames a prompt in the model's own chat template."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import date

from jinja2 import TemplateError
from jinja2.sandbox import ImmutableSandboxedEnvironment

from adapters.models.local.engine import Engine
from core.errors import InputError
from core.models import Prompt
from core.prompting import chat_messages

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
        if not engine.chat_template:
            raise InputError("The model file has no chat template. Use an instruction-tuned GGUF.")
        self._engine = engine
        environment = ImmutableSandboxedEnvironment(
            trim_blocks=True, lstrip_blocks=True, extensions=["jinja2.ext.loopcontrols"]
        )
        with _template_faults():
            self._template = environment.from_string(
                _TRAINING_TAGS.sub("{# #}", engine.chat_template)
            )
        self._surroundings: dict[tuple[str, Examples], tuple[list[int], list[int]]] = {}

    async def frame(self, prompt: Prompt) -> Framed:
        engine, ours = self._engine, (prompt.instructions, prompt.examples)
        if ours not in self._surroundings:
            before, _, after = self._render(*ours).partition(_REQUEST_GOES_HERE)
            self._surroundings[ours] = (
                engine.opening + await engine.tokenize(before, ours=True),
                await engine.tokenize(after, ours=True),
            )
        prefix, ending = self._surroundings[ours]
        return Framed(prefix, await engine.tokenize(prompt.request) + ending)

    def _render(self, instructions: str, examples: Examples) -> str:
        with _template_faults():
            return self._template.render(
                messages=chat_messages(instructions, examples, _REQUEST_GOES_HERE),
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
