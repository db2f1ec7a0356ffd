"""An explanation on a card: the highlighted post, and the line that says why."""

from collections.abc import Iterator

from bot import reasons
from core.card import Paragraph, Quote, paragraph
from core.explanation import Explanation

HEADING = "Why"
PHRASES = "Loaded phrases"
# A platform may cut a longer post short of its highlights.
_SURELY_SHOWN_CHARACTERS = 600


def highlighted(heading: str, text: str, explanation: Explanation | None) -> Quote:
    phrases = explanation.phrases if explanation else ()
    return Quote(heading, text, tuple((phrase.start, phrase.end) for phrase in phrases))


def why(
    text: str, explanation: Explanation, *, heading: str | None = HEADING, remark: str = ""
) -> Iterator[Paragraph | Quote]:
    yield paragraph(f"{reasons.line(explanation)} {remark}".strip(), heading=heading)
    if any(phrase.end > _SURELY_SHOWN_CHARACTERS for phrase in explanation.phrases):
        wordings = (" ".join(wording.split()) for wording in explanation.wordings(text))
        yield Quote(PHRASES, " · ".join(wordings))
