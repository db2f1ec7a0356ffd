"""The verifier, the analysts and the summariser as the paper has them, each line then checked."""

from core.lens import analysts, summariser, verifier
from core.lens.article import Article
from core.lens.framing_map import Findings, Framing, Side
from core.lens.support import supported
from core.models import Model
from core.usage import Meter


class CapableAgents:
    def __init__(self, model: Model) -> None:
        self._model = model

    async def read(self, article: Article, part: range, meter: Meter) -> Findings:
        passage = article.passage(part)
        asked = [*verifier.questions(passage), *analysts.questions(passage)]
        events, disputed, *views = await self._model.write(asked, meter)
        facts = verifier.lines_of(events)
        claims = verifier.contested(disputed, facts)
        framings = [
            analysts.framing(side, view, article) for side, view in zip(Side, views, strict=True)
        ]
        of_analysts = (line for each in framings for line in (*each.views, *each.omissions))
        sound = await supported([*facts, *claims, *of_analysts], passage, self._model, meter)

        def kept(lines: tuple[str, ...]) -> tuple[str, ...]:
            return tuple(line for line in lines if line in sound)

        return Findings(
            facts=kept(facts),
            claims=await verifier.graded(kept(claims), article, part, self._model, meter),
            framings=tuple(Framing(it.side, kept(it.views), kept(it.omissions)) for it in framings),
        )

    async def summarise(
        self, article: Article, findings: Findings, meter: Meter
    ) -> tuple[str | None, str | None]:
        return await summariser.summarise(article, findings, self._model, meter)
