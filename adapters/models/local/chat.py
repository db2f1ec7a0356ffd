"""Frames a prompt in the model's own chat template."""

import re
from dataclasses import dataclass
from datetime import date

from jinja2 import TemplateError
from jinja2.sandbox import ImmutableSandboxedEnvironment

from adapters.models.local.engine import Engine
from core.errors import InputError
from core.models import Prompt

_REQUEST_GOES_HERE = "POLQUAD-REQUEST"
# Some templates print the date, which would outdate every saved prefix daily.
_FIXED_DATE = date(2026, 1, 1)
_TRAINING_TAGS = re.compile(r"{%-?\s*(?:end)?generation\s*-?%}")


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
        self._source = _TRAINING_TAGS.sub("{# #}", engine.chat_template)

    def frame(self, prompt: Prompt) -> Framed:
        before, _, after = self._render(prompt).partition(_REQUEST_GOES_HERE)
        engine = self._engine
        return Framed(
            engine.opening + engine.tokenize(before, ours=True),
            engine.tokenize(prompt.request) + engine.tokenize(after, ours=True),
        )

    def _render(self, prompt: Prompt) -> str:
        turns = [("system", prompt.instructions)]
        for request, answer in prompt.examples:
            turns += [("user", request), ("assistant", answer)]
        turns.append(("user", _REQUEST_GOES_HERE))
        environment = ImmutableSandboxedEnvironment(
            trim_blocks=True, lstrip_blocks=True, extensions=["jinja2.ext.loopcontrols"]
        )
        try:
            return environment.from_string(self._source).render(
                messages=[{"role": role, "content": content} for role, content in turns],
                add_generation_prompt=True,
                enable_thinking=False,
                strftime_now=_FIXED_DATE.strftime,
                bos_token="",
                eos_token=self._engine.end_marker,
            )
        except TemplateError as error:
            raise InputError(f"The model file's chat template cannot be used: {error}") from error
