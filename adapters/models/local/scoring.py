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
_POLITICAL_RAMP = (0.25, 0.55)
# Likewise for taking a stance. Someone who takes none is reporting an attack, not making it.
_STANCE_RAMP = (0.15, 0.35)
# What each finding adds to the magnitude. The model gives civil opinions up to 0.05 for "attack"
# and is seldom sure of one without insults, so the default threshold is reached at 0.12.
_STANCE_POINTS = 2.5
_ATTACK_SCALE = ((0.0, 0.03, 0.12, 0.4, 1.0), (0.0, 0.3, 4.5, 5.4, 6.0))
_CRUDE_POINTS = 1.5
# Plain name-calling reaches about 0.6 for "abusive", and threats over 0.9.
_ABUSIVE_ABOVE = 0.8
# A follow-up question is not worth its time when the answer before it was less likely than this.
_FOLLOW_UP_ABOVE = 0.3
_PHRASE_TOKENS = 3

PROMPT_VERSION = prompts.fingerprint(
    [
        _FORM,
        _POLITICAL_RAMP,
        _STANCE_RAMP,
        _STANCE_POINTS,
        _ATTACK_SCALE,
        _CRUDE_POINTS,
        _ABUSIVE_ABOVE,
    ]
)

Likelihoods = Mapping[str, float]


@dataclass(frozen=True)
class Reading:
    political: float
    attack: float = 0.0
    side: Likelihoods = field(default_factory=dict)
    values: Likelihoods = field(default_factory=dict)
    crude: float = 0.0
    abusive: float = 0.0

    def score(self) -> Score:
        """The wording gives most of the distance, and the author's stance the direction."""
        weight = float(np.interp(self.political, _POLITICAL_RAMP, (0, 1)))
        if weight == 0:
            return Score(ORIGIN)
        stance = 1 - min(self.side["neither"], self.values["neither"])
        weight *= float(np.interp(stance, _STANCE_RAMP, (stance, 1)))
        distance = weight * (
            _STANCE_POINTS
            + float(np.interp(self.attack, *_ATTACK_SCALE))
            + _CRUDE_POINTS * self.attack * self.crude
        )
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
        political = self._ask_whether("political")
        if political <= _POLITICAL_RAMP[0]:
            return Reading(political)
        self._unread = " yes"
        # Naming the target first stops the model from taking the target's side for the author's.
        self._ask_for_phrase("against")
        attack = self._ask_whether("attack")
        side = self._ask("side", ("left", "right", "neither"))
        values = self._ask("values", ("order", "freedom", "neither"))
        crude = self._ask_whether("crude") if attack > _FOLLOW_UP_ABOVE else 0.0
        abusive = self._ask_whether("abusive") if crude > _FOLLOW_UP_ABOVE else 0.0
        # A veiled threat names no violence, so it needs a question of its own.
        if crude > _FOLLOW_UP_ABOVE and abusive <= _ABUSIVE_ABOVE:
            abusive = max(abusive, self._ask_whether("threat"))
        return Reading(political, attack, side, values, crude, abusive)

    def _ask_whether(self, question: str) -> float:
        return self._ask(question, ("yes", "no"))["yes"]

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
        return self._engine.tokenize(f"{self._unread}\n{_FORM['questions'][question]}")


def _worked_examples() -> str:
    blocks = [_FORM["instructions"].strip()]
    for example in _FORM["examples"]:
        answers = [
            f"{label} {example[name]}"
            for name, label in _FORM["questions"].items()
            if name in example
        ]
        blocks.append("\n".join([prompts.labelled_lines(_FORM["labels"], example), *answers]))
    return "\n\n".join(blocks) + "\n\n"
