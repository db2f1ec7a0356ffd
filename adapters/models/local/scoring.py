"""Scores a post by reading the model's answers to `questionnaire.toml` as probabilities."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import numpy as np

from core import prompts
from core.compass import ORIGIN, Position, Score
from core.models import Post

if TYPE_CHECKING:
    from adapters.models.local.engine import Engine
    from adapters.models.local.prefixes import Prefixes

_FORM = prompts.read("questionnaire")
# Under the first likelihood of "political" a post scores 0; over the second, in full.
_POLITICAL_RAMP = (0.3, 0.7)
# A wrong "abusive" costs the author a rewrite, so it needs more than even odds.
_ABUSIVE_ABOVE = 0.6
_PHRASE_TOKENS = 6

PROMPT_VERSION = prompts.fingerprint([_FORM, _POLITICAL_RAMP, _ABUSIVE_ABOVE])

Likelihoods = Mapping[str, float]


@dataclass(frozen=True)
class Reading:
    political: float
    tone: Likelihoods = field(default_factory=dict)
    side: Likelihoods = field(default_factory=dict)
    values: Likelihoods = field(default_factory=dict)
    abusive: float = 0.0

    def score(self) -> Score:
        """The tone gives the distance, and the stance only the direction."""
        weight = float(np.interp(self.political, _POLITICAL_RAMP, (0, 1)))
        if weight == 0:
            return Score(ORIGIN)
        distance = weight * sum(_FORM["tones"][tone] * share for tone, share in self.tone.items())
        angle = math.atan2(
            self.values["order"] - self.values["freedom"], self.side["right"] - self.side["left"]
        )
        position = Position(distance * math.cos(angle), distance * math.sin(angle))
        return Score(position, abusive=self.abusive > _ABUSIVE_ABOVE)


class Questionnaire:
    def __init__(self, engine: "Engine", prefixes: "Prefixes") -> None:
        self._engine = engine
        self._prefixes = prefixes
        self._prefix = engine.opening + engine.tokenize(_worked_examples())
        # The last answer, read together with the next question to save a step.
        self._unread = ""

    def read(self, post: Post) -> Reading:
        self._prefixes.start_with(self._prefix)
        parts = {"reply_to": post.reply_to, "post": post.text}
        self._unread = prompts.labelled_lines(_FORM["labels"], parts)
        political = self._ask("political", ("yes", "no"))["yes"]
        if political <= _POLITICAL_RAMP[0]:
            return Reading(political)
        self._unread = " yes"
        tone = self._ask("tone", _FORM["tones"])
        # Naming the target first stops the model from taking the target's side for the author's.
        self._ask_for_phrase("opposes")
        side = self._ask("side", ("left", "right", "neither"))
        values = self._ask("values", ("order", "freedom", "neither"))
        heated = tone["hostile"] + tone["furious"] > 0.25
        abusive = self._ask("abusive", ("yes", "no"))["yes"] if heated else 0.0
        return Reading(political, tone, side, values, abusive)

    def _ask(self, question: str, options: Iterable[str]) -> Likelihoods:
        openers = {option: self._engine.tokenize(f" {option}")[0] for option in options}
        logits = self._engine.read({0: self._question(question)})[0][list(openers.values())]
        odds = np.exp(logits - logits.max())
        self._unread = f" {list(openers)[odds.argmax()]}"
        return dict(zip(openers, (odds / odds.sum()).tolist(), strict=True))

    def _ask_for_phrase(self, question: str) -> None:
        tokens = self._question(question)
        for _ in range(_PHRASE_TOKENS):
            tokens = [int(self._engine.read({0: tokens})[0].argmax())]
            if b"\n" in self._engine.piece(tokens[0]) or self._engine.ends_turn(tokens[0]):
                break
        self._unread = ""

    def _question(self, question: str) -> list[int]:
        return self._engine.tokenize(f"{self._unread}\n{_FORM['questions'][question]}:")


def _worked_examples() -> str:
    blocks = [_FORM["instructions"].strip()]
    for example in _FORM["examples"]:
        answers = [
            f"{label}: {example[name]}"
            for name, label in _FORM["questions"].items()
            if name in example
        ]
        blocks.append("\n".join([prompts.labelled_lines(_FORM["labels"], example), *answers]))
    return "\n\n".join(blocks) + "\n\n"
