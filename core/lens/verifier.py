"""The fact verifier: lists the core events, and grades contested claims by the article alone."""

from collections.abc import Sequence

from core.lens import prompts
from core.lens.article import Article, sentences_of
from core.lens.framing_map import Claim, Grade
from core.lens.questions import ask, is_blank
from core.models import Chooser, Prompt
from core.text.cleaning import clean
from core.text.comparison import coverage
from core.usage import Meter

_SAME_POINT = 0.8
_MOST_LINES = 3
_GRADES = {"data": Grade.EVIDENCED, "speaker": Grade.ATTRIBUTED, "writer": Grade.UNSUPPORTED}


def questions(passage: str) -> list[Prompt]:
    return [ask("readers", name, {"article": passage}) for name in ("facts", "claims")]


def lines_of(answer: str) -> tuple[str, ...]:
    return tuple(line for line in sentences_of(answer) if not is_blank(line))[:_MOST_LINES]


def contested(answer: str, facts: Sequence[str]) -> tuple[str, ...]:
    """A model may open any list with the main event, which is no claim."""
    return tuple(claim for claim in lines_of(answer) if not (facts and repeats(facts[0], claim)))


def repeats(fact: str, claim: str) -> bool:
    return coverage(claim, fact) >= _SAME_POINT


async def graded(
    claims: tuple[str, ...], article: Article, part: Sequence[int], chooser: Chooser, meter: Meter
) -> tuple[Claim, ...]:
    """Each claim is graded by the source that its sentence gives."""
    if not claims:
        return ()
    places = [max(part, key=lambda n: coverage(claim, article.sentences[n])) for claim in claims]
    asked = [
        prompts.template("grader").fill(sentence=clean(article.sentences[n]), temperature=0)
        for n in places
    ]
    picks = await chooser.choose(asked, tuple(_GRADES), meter)
    return tuple(
        Claim(claim, _GRADES[pick.option], article.sentences[n])
        for claim, pick, n in zip(claims, picks, places, strict=True)
    )
