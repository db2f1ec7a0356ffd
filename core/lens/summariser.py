"""The neutral summariser: the common ground and the chief omission, from the others' findings."""

from collections.abc import Sequence

from core.lens.analysts import is_left_out
from core.lens.article import Article, sentences_of
from core.lens.framing_map import Findings
from core.lens.questions import ask
from core.lens.support import supported
from core.models import Model
from core.usage import Meter

# However long the article, the summariser's one call reads about as much as a part.
_MOST_FACTS = 10
_MOST_OF_THE_REST = 3
_QUOTE_CHARACTERS = 80


async def summarise(
    article: Article, findings: Findings, model: Model, meter: Meter
) -> tuple[str | None, str | None]:
    """The summary and the omission. The facts stand in for an article of any length."""
    omissions = [text for framing in findings.framings for text in _spread(framing.omissions, 2)]
    slant = [f"{each.name} ({each.quote[:_QUOTE_CHARACTERS]})".strip() for each in findings.quotes]
    notes = {
        "techniques": "; ".join(_spread(slant, _MOST_OF_THE_REST)),
        "omissions": " ".join(omissions),
        "claims": " ".join(_spread([claim.text for claim in findings.claims], _MOST_OF_THE_REST)),
        "facts": " ".join(_spread(findings.facts, _MOST_FACTS))
        or article.passage(article.parts[0][:2]),
    }
    asked = [ask("summariser", question, notes) for question in ("summary", "omission")]
    summary, omission = await model.write(asked, meter)
    lines, missed = sentences_of(summary), [omission] * is_left_out(omission, article)
    # The notes have each been checked against the article.
    noted = " ".join(f"{name.title()}: {text}" for name, text in notes.items() if text)
    sound = await supported([*lines, *missed], noted, model, meter)
    kept = [line for line in lines if line in sound]
    return " ".join(kept or findings.facts[:2]) or None, omission if omission in sound else None


def _spread(items: Sequence[str], most: int) -> list[str]:
    """At most so many, from the whole length of the article."""
    count = min(most, len(items))
    return [items[n * len(items) // count] for n in range(count)]
