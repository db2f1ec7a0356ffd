"""NewsLens from top to bottom: four agents read each part, and the summariser concludes."""

import asyncio
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import chain
from typing import Protocol, TypeVar

from core.errors import BadReplyError
from core.lens import detector, prompts
from core.lens.article import Article
from core.lens.framing_map import Findings, Framing, FramingMap, Side, repeats
from core.scoring.trained_calculator import TrainedCalculator
from core.text.comparison import content_words
from core.usage import Meter

T = TypeVar("T")

# A report may quote one threat. A text with this share of them is itself the abuse.
_ABUSIVE_SHARE = 0.25


class Agents(Protocol):
    """All but the detector."""

    async def read(self, article: Article, part: range, meter: Meter) -> Findings:
        """The fact verifier's and the analysts' findings."""

    async def summarise(
        self, article: Article, findings: Findings, meter: Meter
    ) -> tuple[str | None, str | None]:
        """The summary, and what the summariser misses most."""


class Lens:
    """Makes one call at a time, so that other work never waits for more than one."""

    def __init__(self, agents: Agents, calculator: TrainedCalculator, model_name: str) -> None:
        self._agents = agents
        self._model_name = model_name
        self._calculator = calculator

    async def read_part(self, article: Article, part: range, meter: Meter) -> Findings:
        """No agent here sees another's output. A bad reply costs this part, not the article."""
        techniques = await asyncio.to_thread(detector.detect, article, part, self._calculator)
        findings = Findings(techniques=tuple(techniques), sentences_checked=len(part))
        abuse = sum(technique.name == detector.ABUSE for technique in techniques)
        if abuse >= _ABUSIVE_SHARE * len(part):
            return replace(findings, abusive_parts=1)
        try:
            read = await self._agents.read(article, part, meter)
        except BadReplyError:
            return replace(findings, incomplete_parts=1)
        return replace(findings, facts=read.facts, claims=read.claims, framings=read.framings)

    async def conclude(
        self, article: Article, parts: Sequence[Findings], meter: Meter
    ) -> FramingMap:
        findings = merged(parts)
        summary = omission = None
        if findings.is_framed:
            try:
                summary, omission = await self._agents.summarise(article, findings, meter)
            except BadReplyError:
                findings = replace(findings, incomplete_parts=max(1, findings.incomplete_parts))
        elif not findings.abusive_parts:
            raise BadReplyError("The model gave no usable answer about this article.")
        return FramingMap(
            findings,
            summary,
            omission,
            _divergence(findings),
            _manipulation(findings),
            self._model_name,
        )


def merged(parts: Sequence[Findings]) -> Findings:
    def framing(side: Side) -> Framing:
        own = [each for part in parts for each in part.framings if each.side is side]
        return Framing(side, _once(f.views for f in own), _once(f.omissions for f in own))

    claims = _once(part.claims for part in parts)

    # A line cannot be both common ground and contested.
    def is_contested(fact: str) -> bool:
        return any(repeats(claim.text, fact) for claim in claims)

    return Findings(
        facts=tuple(fact for fact in _once(p.facts for p in parts) if not is_contested(fact)),
        claims=claims,
        framings=tuple(map(framing, Side)),
        techniques=_once(part.techniques for part in parts),
        sentences_checked=sum(part.sentences_checked for part in parts),
        parts=len(parts),
        incomplete_parts=sum(part.incomplete_parts for part in parts),
        abusive_parts=sum(part.abusive_parts for part in parts),
    )


# Both indices are by our own definitions, so neither compares with a published value.
def _divergence(findings: Findings) -> float | None:
    """One minus the Jaccard overlap of the content words in the two analysts' framings."""
    # Every framing opens with these, and they say nothing of the article.
    openings = content_words(prompts.read("readers")["stock_words"])
    sides = [content_words(" ".join(framing.views)) - openings for framing in findings.framings]
    if len(sides) != 2 or not all(sides):
        return None
    return 1 - len(sides[0] & sides[1]) / len(sides[0] | sides[1])


def _manipulation(findings: Findings) -> float | None:
    """The share of sentences that hold a quoted technique."""
    if not findings.sentences_checked:
        return None
    return len({each.sentence for each in findings.techniques}) / findings.sentences_checked


def _once(groups: Iterable[Iterable[T]]) -> tuple[T, ...]:
    return tuple(dict.fromkeys(chain.from_iterable(groups)))
