"""The propaganda detector: quotes a sentence's slanted words, and names what it can.

The cut-offs were chosen on SemEval-2021 task 6's training texts.
"""

from collections.abc import Iterator, Sequence

from core.lens.article import Article
from core.lens.framing_map import Technique
from core.scoring.trained_calculator import TrainedCalculator
from core.text.cleaning import clean
from core.text.loaded_words import Device, Loaded, as_loaded, loaded_words, weight_of
from core.text.locating import Locator
from core.text.quoting import own_words

LOADED, NAME_CALLING, SMEAR = "Loaded language", "Name-calling", "Smear"
ABUSE = "Threat or dehumanising"
# Slanted, in a way that cannot be told apart reliably.
UNNAMED = ""

# Magnitudes. A word that is often plain counts only in a sentence that argues, or with two more.
_ARGUES, _HEATED, _ATTACKS = 1.5, 5.0, 7.0
_LONGEST_PHRASE_CHARACTERS = 60


def detect(article: Article, part: range, calculator: TrainedCalculator) -> list[Technique]:
    """A sentence's techniques share one quote. It asks no language model, and blocks."""
    return [
        Technique(name, quote, n)
        for n in part
        for name, quote in _techniques(article.sentences[n], calculator)
        if name == ABUSE or not article.is_heading(n)
    ]


def _techniques(sentence: str, calculator: TrainedCalculator) -> Iterator[tuple[str, str]]:
    score, cleaned = calculator.glance(sentence).score, clean(sentence)
    if score.abusive:
        yield ABUSE, sentence
        return
    own = own_words(cleaned)
    magnitude = calculator.glance(own).score.magnitude if own else score.magnitude
    words = loaded_words(cleaned)
    if weight_of(words) < 1 and magnitude <= _ARGUES:
        words = []
    if not words and magnitude > _HEATED:
        words = list(map(as_loaded, calculator.causes(sentence)))
    named = {
        LOADED: bool(words),
        NAME_CALLING: any(word.device in (Device.INSULT, Device.LABEL) for word in words),
        SMEAR: magnitude > _ATTACKS,
        UNNAMED: not words and _HEATED < magnitude <= _ATTACKS,
    }
    quote = sentence if named[SMEAR] else _stretch_with(words, sentence)
    yield from ((name, quote) for name, applies in named.items() if applies)


def _stretch_with(words: Sequence[Loaded], sentence: str) -> str:
    """From the first of the words to the last, or the whole sentence if they lie far apart."""
    locator = Locator(sentence)
    strong = [word for word in words if word.is_strong]
    ends = [end for word in strong or words for end in next(locator.find(word.wording), ())]
    is_short = ends and max(ends) - min(ends) <= _LONGEST_PHRASE_CHARACTERS
    return sentence[min(ends) : max(ends)] if is_short else sentence
