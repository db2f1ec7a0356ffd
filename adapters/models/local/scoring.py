"""Scores a post by reading the model's answers to `questionnaire.toml` as probabilities."""

from collections.abc import Sequence
from dataclasses import asdict, replace
from typing import TYPE_CHECKING

import numpy as np

from adapters.models.local.reading import SCALE, Likelihoods, Reading, may_be_political
from core import prompts
from core.compass import Score
from core.models import Post
from core.quoting import own_words

if TYPE_CHECKING:
    from adapters.models.local.engine import Engine
    from adapters.models.local.prefixes import Prefixes
    from adapters.models.local.writing import Writing

_FORM = prompts.read("questionnaire")
# A follow-up question is not worth its time when the answer before it was less likely than this.
_FOLLOW_UP_ABOVE = 0.3
# A veiled threat can be calmly worded.
_THREAT_POSSIBLE_ABOVE = 0.1
_PHRASE_TOKENS = 3
_YES_OR_NO = ("yes", "no")
# Who said a civil thing changes no decision.
_QUOTES_MATTER_ABOVE = 4.0
# Reports get 0.97 and up, and a sly endorsement can reach 0.65.
_SURELY_REPORTS = 0.85

PROMPT_VERSION = prompts.fingerprint([_FORM, asdict(SCALE), prompts.read("quoting")])


def read_score(post: Post, questionnaire: "Questionnaire", writing: "Writing") -> Score:
    """A post that only reports a quote is placed by its own words. Abuse counts even if quoted."""
    score = questionnaire.read(post).score()
    if score.magnitude <= _QUOTES_MATTER_ABOVE or (words := own_words(post.text)) is None:
        return score
    question = prompts.template("quoting").fill(post=post.text, temperature=0)
    pick = writing.choose(question, ("reports", "agrees"))
    if pick.option != "reports" or pick.likelihood < _SURELY_REPORTS:
        return score
    own = questionnaire.read(replace(post, text=words)).score()
    return replace(score, position=own.position) if own.magnitude < score.magnitude else score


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
        if not may_be_political(political):
            return Reading(political)
        self._unread = " yes"
        # Naming the target first stops the model from taking the target's side for the author's.
        self._ask_for_phrase("against")
        attack = self._ask_whether("attack")
        may_threaten = attack > _THREAT_POSSIBLE_ABOVE
        threat = self._ask_aside("threat", _YES_OR_NO)["yes"] if may_threaten else 0.0
        side = self._ask("side", ("left", "right", "neither"))
        more_power = self._ask_aside("power", ("more", "less"))["more"]
        values = self._ask("values", ("order", "freedom", "neither"))
        crude = self._ask_whether("crude") if attack > _FOLLOW_UP_ABOVE else 0.0
        abusive = self._ask_whether("abusive") if crude > _FOLLOW_UP_ABOVE else 0.0
        return Reading(political, attack, side, values, more_power, crude, abusive, threat)

    def _ask_whether(self, question: str) -> float:
        return self._ask(question, _YES_OR_NO)["yes"]

    def _ask(self, question: str, options: Sequence[str]) -> Likelihoods:
        openers = [self._engine.tokenize(f" {option}")[0] for option in options]
        logits = self._engine.read({0: self._question(question)})[0][openers]
        odds = np.exp(logits - logits.max())
        self._unread = f" {options[odds.argmax()]}"
        return dict(zip(options, (odds / odds.sum()).tolist(), strict=True))

    def _ask_aside(self, question: str, options: Sequence[str]) -> Likelihoods:
        """Ask, and leave the form as it was."""
        length, unread = self._engine.length(0), self._unread
        answer = self._ask(question, options)
        self._engine.rewind(length)
        self._unread = unread
        return answer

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
