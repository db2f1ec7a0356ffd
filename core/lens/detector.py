"""The propaganda detector: names a technique for a sentence, and quotes the words."""

from collections.abc import Iterator, Sequence
from typing import TypeVar

from core import prompts
from core.cleaning import clean
from core.errors import BadReplyError
from core.lens.article import Article
from core.lens.framing_map import Technique
from core.locating import Locator
from core.models import Model, Pick
from core.usage import Meter

T = TypeVar("T")

# The word that the model answers, and the technique's name.
NAMES: dict[str, str] = prompts.read("lens_detector")["names"]
NO_TECHNIQUE = "none"
OPTIONS = (NO_TECHNIQUE, *NAMES)
ABUSE = NAMES["hate"]
VERSION = prompts.fingerprint([prompts.read("lens_detector"), prompts.read("lens_quoter")])
# These lie in a few words. The others are what a whole sentence does.
_OF_WORDS = ("loaded", "insult")
# The techniques split their likelihood, so "none" can lead although it is unlikely.
_SURELY_NONE = 0.4
# A small model leans to these for any name-calling, and for any statement by a named person.
_IF_UNSURE = {"hate": "insult", "authority": NO_TECHNIQUE}
_SURE = 0.9
# Other work gets its turn at the model between calls.
_SENTENCES_A_CALL = 8
_QUOTE_TOKENS = 40


async def detect(article: Article, part: range, model: Model, meter: Meter) -> list[Technique]:
    found = []
    for batch in _batches(part):
        answers = await _name({n: article.sentences[n] for n in batch}, model, meter)
        narrow = {n: article.sentences[n] for n in answers if answers[n] in _OF_WORDS}
        quotes = await _quotes(narrow, model, meter)
        found += [
            Technique(NAMES[answer], quotes.get(n) or article.sentences[n], n)
            for n, answer in answers.items()
        ]
    return found


def find_quote(words: str, sentence: str) -> str | None:
    """The sentence's own spelling of these words, if it has them in this order."""
    place = next(Locator(sentence).find(words), None)
    return sentence[slice(*place)] if place else None


async def _name(sentences: dict[int, str], model: Model, meter: Meter) -> dict[int, str]:
    """The answer for each sentence that has a technique."""
    asked = {
        n: prompts.template("lens_detector").fill(sentence=clean(sentence), temperature=0)
        for n, sentence in sentences.items()
    }
    picks = dict(zip(asked, await model.choose([*asked.values()], OPTIONS, meter), strict=True))
    if doubtful := [n for n, pick in picks.items() if _is_doubtful(pick)]:
        named = await model.choose([asked[n] for n in doubtful], tuple(NAMES), meter)
        picks.update(zip(doubtful, named, strict=True))
    answers = {n: _settled(pick) for n, pick in picks.items()}
    return {n: answer for n, answer in answers.items() if answer != NO_TECHNIQUE}


def _settled(pick: Pick) -> str:
    return pick.option if pick.likelihood >= _SURE else _IF_UNSURE.get(pick.option, pick.option)


def _is_doubtful(pick: Pick) -> bool:
    return pick.option == NO_TECHNIQUE and pick.likelihood < _SURELY_NONE


async def _quotes(sentences: dict[int, str], model: Model, meter: Meter) -> dict[int, str | None]:
    if not sentences:
        return {}
    asked = [
        prompts.template("lens_quoter").fill(
            sentence=clean(sentence), temperature=0, max_tokens=_QUOTE_TOKENS
        )
        for sentence in sentences.values()
    ]
    try:
        answers = await model.write(asked, meter)
    except BadReplyError:
        # The whole sentence is a true quote too.
        return {}
    pairs = zip(sentences.items(), answers, strict=True)
    return {n: find_quote(answer, sentence) for (n, sentence), answer in pairs}


def _batches(items: Sequence[T]) -> Iterator[Sequence[T]]:
    for first in range(0, len(items), _SENTENCES_A_CALL):
        yield items[first : first + _SENTENCES_A_CALL]
