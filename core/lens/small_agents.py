"""The verifier, the analysts and the summariser for a small model, which invents when it retells.

The facts, the claims and the summary are the article's own sentences, which the encoders choose.
They are shown as quotations. The model reads only the gist of the opening, and writes only a value
and a question for each side.
"""

import asyncio

from core.lens import prompts, verifier
from core.lens.article import Article
from core.lens.framing_map import Claim, Findings, Framing, Grade, Side
from core.lens.questions import ask
from core.models import Encoder, Model
from core.scoring.trained_calculator import TrainedCalculator
from core.text.added_details import added_particulars
from core.text.cleaning import clean
from core.text.comparison import words_of
from core.text.quoting import names_a_source
from core.usage import Meter

_FACTS_OF_A_PART, _FACTS_OF_THE_SUMMARY, _SENTENCES_READ = 3, 2, 3
# Magnitudes.
_ARGUES, _HEATED = 2.0, 5.0
# A longer phrase has room for a statement.
_WORDS_OF_A_VALUE = 4
# A question this close to a sentence, by cosine, is likely to be answered there.
_ANSWERED = 0.5


class SmallAgents:
    def __init__(self, model: Model, encoder: Encoder, calculator: TrainedCalculator) -> None:
        self._model = model
        self._encoder = encoder
        self._calculator = calculator

    async def read(self, article: Article, part: range, meter: Meter) -> Findings:
        heat = await asyncio.to_thread(self._heat_of_the_central, article, part)
        reports = [n for n in heat if heat[n] < _ARGUES][:_FACTS_OF_A_PART]
        opinions = [n for n in heat if _ARGUES <= heat[n] < _HEATED][:1]
        facts = tuple(_quoted(article.sentences[n]) for n in sorted(reports))
        claims = tuple([await self._graded(article, n, meter) for n in opinions])
        # A few sentences from further on do not say what the story is.
        if part.start:
            return Findings(facts, claims)
        gist = {"story": article.passage(sorted([*(heat or part)][:_SENTENCES_READ]))}
        answers = await self._model.write([ask("small_analysts", it, gist) for it in Side], meter)
        framings = [
            await asyncio.to_thread(self._framing, side, answer, article)
            for side, answer in zip(Side, answers, strict=True)
        ]
        return Findings(facts, claims, tuple(framings))

    async def summarise(
        self, article: Article, findings: Findings, meter: Meter
    ) -> tuple[str | None, str | None]:
        """The first facts in which the detector found nothing, and each side's question."""
        slanted = {_quoted(article.sentences[each.sentence]) for each in findings.techniques}
        plain = [fact for fact in findings.facts if fact not in slanted][:_FACTS_OF_THE_SUMMARY]
        summary = prompts.read("small_analysts")["summary"].format(quotations=" ".join(plain))
        questions = dict.fromkeys(it for each in findings.framings for it in each.omissions)
        return summary if plain else None, " ".join(questions) or None

    def _heat_of_the_central(self, article: Article, part: range) -> dict[int, float]:
        """The magnitude of each sentence that can be quoted, with the most central first."""
        quotable = list(filter(article.stands_alone, part))
        texts = [clean(article.sentences[n]) for n in quotable]
        subjects = (article.passage(part), article.passage(article.parts[0]))
        cosines = zip(*(self._encoder.similarities(it, texts) for it in subjects), strict=True)
        ranked = sorted(zip(map(sum, cosines), quotable, strict=True), reverse=True)
        scores = {n: self._calculator.glance(article.sentences[n]).score for _, n in ranked}
        heat = {n: score.magnitude for n, score in scores.items() if not score.marks}
        # A view argues, however calmly it is put.
        views = (
            n for n in heat if self._calculator.wording(clean(article.sentences[n])).is_opinion
        )
        return heat | {n: max(heat[n], _ARGUES) for n in views}

    async def _graded(self, article: Article, index: int, meter: Meter) -> Claim:
        """The model finds sources where there are none, so it only tells their kinds apart."""
        sentence, grade = article.sentences[index], Grade.UNSUPPORTED
        if names_a_source(sentence):
            [claim] = await verifier.graded((sentence,), article, [index], self._model, meter)
            grade = Grade.EVIDENCED if claim.grade is Grade.EVIDENCED else Grade.ATTRIBUTED
        return Claim(_quoted(sentence), grade, sentence)

    def _framing(self, side: Side, answer: str, article: Article) -> Framing:
        value, _, question = (piece.strip() for piece in answer.partition(":"))
        view = prompts.read("small_analysts")["view"].format(side=side.title(), value=value)
        is_value = 0 < len(value.split()) <= _WORDS_OF_A_VALUE and _adds_nothing(value, article)
        is_open = (
            question.endswith("?")
            and _adds_nothing(question, article)
            and max(self._encoder.similarities(question, article.sentences)) < _ANSWERED
        )
        return Framing(side, (view,) if is_value else (), (question,) if is_open else ())


def _quoted(sentence: str) -> str:
    return f"\u201c{sentence}\u201d"


def _adds_nothing(line: str, article: Article) -> bool:
    """Whether the article has the line's numbers, and its capitalised words after the first."""
    capitalised = " ".join(word for word in line.split()[1:] if not word.islower())
    is_known = set(words_of(capitalised)) <= set(words_of(article.text))
    return is_known and not added_particulars(article.text, line)
