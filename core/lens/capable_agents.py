"""The verifier, the analysts and the summariser as the paper has them, each line then checked."""

import re
from collections.abc import Iterable, Sequence

from core.lens import prompts
from core.lens.article import Article, sentences_of
from core.lens.framing_map import Claim, Findings, Framing, Grade, Side, repeats
from core.lens.questions import ask
from core.models import Model
from core.text.added_details import added_particulars
from core.text.comparison import coverage
from core.usage import Meter

_MOST_LINES = 3
_GRADES = {"data": Grade.EVIDENCED, "speaker": Grade.ATTRIBUTED, "writer": Grade.UNSUPPORTED}
_MISSING = re.compile(r"\bMissing:|, missing(?= the )", re.IGNORECASE)
# However long the article, the summariser's one call reads about as much as a part.
_MOST_FACTS = 10
_QUOTE_CHARACTERS = 80


class CapableAgents:
    def __init__(self, model: Model) -> None:
        self._model = model

    async def read(self, article: Article, part: range, meter: Meter) -> Findings:
        passage = article.passage(part)
        asked = [ask("readers", it, {"article": passage}) for it in ("facts", "claims", *Side)]
        events, disputed, *views = await self._model.write(asked, meter)
        facts = _lines(events)
        # A model may open any list with the main event, which is no claim.
        claims = [it for it in _lines(disputed) if not (facts and repeats(it, facts[0]))]
        framings = [_framing(side, view, article) for side, view in zip(Side, views, strict=True)]
        of_analysts = (line for each in framings for line in (*each.views, *each.omissions))
        sound = await self._supported([*facts, *claims, *of_analysts], passage, meter)

        def kept(lines: Sequence[str]) -> tuple[str, ...]:
            return tuple(line for line in lines if line in sound)

        return Findings(
            facts=kept(facts),
            claims=await self._graded(kept(claims), article, part, meter),
            framings=tuple(Framing(it.side, kept(it.views), kept(it.omissions)) for it in framings),
        )

    async def summarise(
        self, article: Article, findings: Findings, meter: Meter
    ) -> tuple[str | None, str | None]:
        """From the others' findings. The facts stand in for an article of any length."""
        omissions = [text for each in findings.framings for text in _spread(each.omissions, 2)]
        slant = [f"{it.name} ({it.quote[:_QUOTE_CHARACTERS]})".strip() for it in findings.quotes]
        notes = {
            "techniques": "; ".join(_spread(slant, _MOST_LINES)),
            "omissions": " ".join(omissions),
            "claims": " ".join(_spread([claim.text for claim in findings.claims], _MOST_LINES)),
            "facts": " ".join(_spread(findings.facts, _MOST_FACTS))
            or article.passage(article.parts[0][:2]),
        }
        asked = [ask("summariser", question, notes) for question in ("summary", "omission")]
        summary, omission = await self._model.write(asked, meter)
        lines, missed = sentences_of(summary), [omission] * _is_left_out(omission, article)
        # The notes have each been checked against the article.
        noted = " ".join(f"{name.title()}: {text}" for name, text in notes.items() if text)
        sound = await self._supported([*lines, *missed], noted, meter)
        kept = [line for line in lines if line in sound]
        return " ".join(kept or findings.facts[:2]) or None, omission if omission in sound else None

    async def _graded(
        self, claims: Sequence[str], article: Article, part: range, meter: Meter
    ) -> tuple[Claim, ...]:
        """Each by the source that its sentence, or one nearby, gives."""
        places = [max(part, key=lambda n: coverage(it, article.sentences[n])) for it in claims]
        asked = [
            prompts.template("grader").fill(
                sentence=article.passage([n]),
                nearby=article.passage(range(max(0, n - 2), min(n + 2, len(article.sentences)))),
                temperature=0,
            )
            for n in places
        ]
        picks = await self._model.choose(asked, tuple(_GRADES), meter) if asked else []
        return tuple(
            Claim(claim, _GRADES[pick.option], article.sentences[n])
            for claim, pick, n in zip(claims, picks, places, strict=True)
        )

    async def _supported(self, lines: Iterable[str], text: str, meter: Meter) -> set[str]:
        """The lines that add nothing to the text."""
        unsure = [line for line in dict.fromkeys(lines) if not added_particulars(text, line)]
        template = prompts.template("support")
        asked = [template.fill(text=text, line=line, temperature=0) for line in unsure]
        picks = await self._model.choose(asked, ("supported", "invented"), meter)
        return {it for it, pick in zip(unsure, picks, strict=True) if pick.option == "supported"}


def _lines(answer: str) -> list[str]:
    return [line for line in sentences_of(answer) if not _is_blank(line)][:_MOST_LINES]


def _framing(side: Side, answer: str, article: Article) -> Framing:
    view, *missing = (piece.strip() for piece in _MISSING.split(answer))
    omissions = [text[0].upper() + text[1:] for text in missing if _is_left_out(text, article)]
    return Framing(side, () if _is_blank(view) else (view,), tuple(omissions))


def _is_left_out(omission: str, article: Article) -> bool:
    """An agent sees one part, and may miss what a sentence of another part says."""
    return not (_is_blank(omission) or any(repeats(omission, it) for it in article.sentences))


def _is_blank(answer: str) -> bool:
    """Whether the model said that it has nothing to report."""
    return answer.strip(" .\"'").casefold() in ("", "none", "nothing", "n/a")


def _spread(items: Sequence[str], most: int) -> list[str]:
    """At most so many, from the whole length of the article."""
    count = min(most, len(items))
    return [items[n * len(items) // count] for n in range(count)]
