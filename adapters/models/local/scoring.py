"""Scores a post by reading the model's answers to `questionnaire.toml` as probabilities."""

from collections.abc import Sequence
from dataclasses import asdict, replace

from adapters.models.local.catalogue import DEFAULT
from adapters.models.local.engine import Engine
from adapters.models.local.prefixes import Prefixes
from adapters.models.local.reading import SCALE, Likelihoods, Reading, may_be_political
from adapters.models.local.writing import Writing
from core.compass import Score
from core.models import Post
from core.prompting import Prompts, fingerprint, labelled_lines
from core.text.quoting import own_words

prompts = Prompts(__file__)
_FORM = prompts.read("questionnaire")
# A follow-up question is not worth its time when the answer before it was less likely than this.
_FOLLOW_UP_ABOVE = 0.3
# A veiled threat can be calmly worded.
_THREAT_POSSIBLE_ABOVE = 0.1
_PHRASE_TOKENS = 2
_YES_OR_NO = ("yes", "no")
# Who said a civil thing changes no decision.
_QUOTES_MATTER_ABOVE = 4.0
# Reports get 0.97 and up, and a sly endorsement can reach 0.65.
_SURELY_REPORTS = 0.85

PROMPT_VERSION = fingerprint([_FORM, asdict(SCALE), prompts.read("quoting"), DEFAULT.file.name])


async def read_score(post: Post, questionnaire: "Questionnaire", writing: Writing) -> Score:
    """A post that only reports a quote is placed by its own words. Abuse counts even if quoted."""
    score = (await questionnaire.read(post)).score()
    if score.magnitude <= _QUOTES_MATTER_ABOVE or (words := own_words(post.text)) is None:
        return score
    question = prompts.template("quoting").fill(post=post.text, temperature=0)
    pick = await writing.choose(question, ("reports", "agrees"))
    if pick.option != "reports" or pick.likelihood < _SURELY_REPORTS:
        return score
    own = (await questionnaire.read(replace(post, text=words))).score()
    return replace(score, position=own.position) if own.magnitude < score.magnitude else score


class Questionnaire:
    def __init__(self, engine: Engine, prefixes: Prefixes) -> None:
        self._engine = engine
        self._prefixes = prefixes
        self._prefix: list[int] = []
        # The post, and the questions and answers so far.
        self._filled = ""

    async def read(self, post: Post) -> Reading:
        engine = self._engine
        self._prefix = self._prefix or engine.opening + await engine.tokenize(_worked_examples())
        await self._prefixes.start_with(self._prefix)
        parts = {"reply_to": post.reply_to, "post": post.text}
        self._filled = labelled_lines(_FORM["labels"], parts)
        political = (await self._ask_aside("political"))["yes"]
        if not may_be_political(political):
            return Reading(political)
        self._filled = f"{self._asking('political')} yes"
        # Naming the target first stops the model from taking the target's side for the author's.
        await self._ask_for_phrase("against")
        attack = (await self._ask("attack"))["yes"]
        may_threaten = attack > _THREAT_POSSIBLE_ABOVE
        threat = (await self._ask_aside("threat"))["yes"] if may_threaten else 0.0
        side = await self._ask("side", ("left", "right", "neither"))
        more_power = (await self._ask_aside("power", ("more", "less")))["more"]
        values = await self._ask("values", ("order", "freedom", "neither"))
        crude = (await self._ask("crude"))["yes"] if attack > _FOLLOW_UP_ABOVE else 0.0
        abusive = (await self._ask("abusive"))["yes"] if crude > _FOLLOW_UP_ABOVE else 0.0
        return Reading(political, attack, side, values, more_power, crude, abusive, threat)

    async def _ask(self, question: str, options: Sequence[str] = _YES_OR_NO) -> Likelihoods:
        answer = await self._ask_aside(question, options)
        self._filled = f"{self._asking(question)} {max(answer, key=answer.__getitem__)}"
        return answer

    async def _ask_aside(self, question: str, options: Sequence[str] = _YES_OR_NO) -> Likelihoods:
        """Ask, and leave the form as it was."""
        tokens = self._prefix + await self._engine.tokenize(self._asking(question))
        found = await self._engine.likelihoods(tokens, [f" {option}" for option in options])
        return dict(zip(options, found.values(), strict=True))

    async def _ask_for_phrase(self, question: str) -> None:
        self._filled = self._asking(question)
        tokens = self._prefix + await self._engine.tokenize(self._filled)
        for _ in range(_PHRASE_TOKENS):
            best, *_ = await self._engine.candidates(tokens)
            if not best.piece or b"\n" in best.piece:
                break
            tokens.append(best.token)
            self._filled += best.piece.decode(errors="ignore")

    def _asking(self, question: str) -> str:
        return f"{self._filled}\n{_FORM['questions'][question]}"


def _worked_examples() -> str:
    blocks = [_FORM["instructions"].strip()]
    for example in _FORM["examples"]:
        answers = [
            f"{label} {example[name]}"
            for name, label in _FORM["questions"].items()
            if name in example
        ]
        blocks.append("\n".join([labelled_lines(_FORM["labels"], example), *answers]))
    return "\n\n".join(blocks) + "\n\n"
