"""The verifier, the analysts and the summariser for a small model, which invents when it retells.

The facts, the claims and the summary are the article's own passages, which the encoders choose.
The model reads only the gist of the opening, and writes only a value for each side.
It names no omission, since it assumes events, or asks what the article answers.
It grades nothing, since it finds a source for the writer's own views too.
"""

import asyncio
from dataclasses import replace
from functools import cache

from core.lens import prompts
from core.lens.article import Article
from core.lens.framing_map import Claim, Findings, Framing, Grade, Side
from core.lens.questions import ask
from core.models import Encoder, Model
from core.scoring.trained_calculator import TrainedCalculator
from core.text.added_details import added_names, added_particulars
from core.usage import Meter

# In characters. A shorter passage leans on its neighbours, or is a caption.
_WORTH_QUOTING = range(140, 1000)
_SENTENCES_READ = 3
# Of the closest passage's cosine.
_NEARLY_AS_CLOSE = 0.5
# A longer phrase has room for a statement.
_WORDS_OF_A_VALUE = 4


class SmallAgents:
    def __init__(self, model: Model, encoder: Encoder, calculator: TrainedCalculator) -> None:
        self._model = model
        self._encoder = encoder
        self._calculator = calculator

    async def read(self, article: Article, part: range, meter: Meter) -> Findings:
        central = await asyncio.to_thread(self._central, article, part)
        verified = await asyncio.to_thread(self._verify, article, central)
        # A few sentences from further on do not say what the story is.
        if part.start:
            return verified
        read = [index for n in central for index in article.passages[n]][:_SENTENCES_READ]
        gist = {"story": article.passage(sorted(read))}
        answers = await self._model.write([ask("small_analysts", it, gist) for it in Side], meter)
        framings = (_framing(*each, article) for each in zip(Side, answers, strict=True))
        return replace(verified, framings=tuple(framings))

    async def summarise(
        self, article: Article, findings: Findings, meter: Meter
    ) -> tuple[str | None, str | None]:
        """The first fact."""
        summary = prompts.read("small_analysts")["summary"]
        return summary.format(quotation=findings.facts[0]) if findings.facts else None, None

    def _central(self, article: Article, part: range) -> list[int]:
        """The places of the part's passages that are on the subject, with the closest first."""
        places = [n for n, passage in enumerate(article.passages) if passage.start in part]
        # By its first sentence, so that one which names its subject beats one that says "He".
        openings = [article.passage(article.passages[n][:1]) for n in places]
        subjects = (article.passage(part), article.passage(article.parts[0]))
        cosines = zip(*(self._encoder.similarities(it, openings) for it in subjects), strict=True)
        ranked = sorted(zip(map(sum, cosines), places, strict=True), reverse=True)
        return [n for cosine, n in ranked if cosine >= ranked[0][0] * _NEARLY_AS_CLOSE]

    def _verify(self, article: Article, places: list[int]) -> Findings:
        """At most one fact, and one claim with the report that leads up to it."""
        passages = dict(enumerate(article.passages))

        def quotes(n: int) -> bool:
            return n in passages and article.quotes_someone(passages[n])

        @cache
        def argues(n: int) -> bool:
            if n not in passages or quotes(n):
                return False
            wording = self._calculator.wording(article.passage(passages[n]))
            return wording.is_opinion or wording.is_biased

        def excerpt(first: int, last: int) -> str:
            text = article.excerpt(range(passages[first].start, passages[last].stop))
            is_fit = len(text) in _WORTH_QUOTING and not self._calculator.glance(text).score.marks
            return text if is_fit else ""

        fact = claim = None
        for n in (n for n in places if not (quotes(n) or argues(n))):
            # Among views, a plain statement may be a guess, or be put up to be knocked down.
            if not (fact or argues(n - 1) or argues(n + 1)) and (text := excerpt(n, n)):
                fact = _quoted(text)
            elif not claim and (quotes(n + 1) or argues(n + 1)) and (text := excerpt(n, n + 1)):
                claim = Claim(_quoted(text), Grade.ATTRIBUTED if quotes(n + 1) else None, text)
            if fact and claim:
                break
        return Findings((fact,) if fact else (), (claim,) if claim else ())


def _framing(side: Side, value: str, article: Article) -> Framing:
    value = value.strip(" .")
    view = prompts.read("small_analysts")["view"].format(side=side.title(), value=value)
    adds = added_names(article.text, value) or added_particulars(article.text, value)
    is_value = 0 < len(value.split()) <= _WORDS_OF_A_VALUE and not adds
    return Framing(side, (view,) if is_value else ())


def _quoted(text: str) -> str:
    return f"\u201c{text}\u201d"
