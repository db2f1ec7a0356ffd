"""Prompts that show a text first and ask last, so that one reading serves several questions."""

from collections.abc import Mapping

from core.lens import prompts
from core.models import Prompt
from core.prompting import labelled_lines

# Not 0, so that a second try after a cut-off answer can differ.
_TEMPERATURE = 0.2
_MAX_TOKENS = 160


def ask(name: str, question: str, parts: Mapping[str, str | None]) -> Prompt:
    """The file's one example is shown once, and then asked each of the file's questions."""
    source = prompts.read(name)
    labels, questions, example = source["labels"], source["questions"], source["example"]
    shown = labelled_lines(labels, example)
    turns: list[tuple[str, str]] = []
    for key, asked in questions.items():
        turns.append((asked if turns else f"{shown}\n{asked}", source["answers"][key]))
    request = f"{labelled_lines(labels, parts)}\n{questions[question]}"
    return Prompt(source["instructions"].strip(), tuple(turns), request, _TEMPERATURE, _MAX_TOKENS)
