"""The propaganda detector: names the techniques that the trained reader finds, and quotes them."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache

from core.lens.article import Article
from core.lens.framing_map import Technique
from core.models import Mark, Tactic, Wording
from core.scoring.trained_calculator import TrainedCalculator
from core.text.cleaning import clean
from core.text.locating import as_written

ABUSE = "Threat or dehumanising"
# These lie in a few words. The others are quoted by their whole sentence.
_IN_WORDS = (Tactic.SLANT, Tactic.LOADED, Tactic.NAME_CALLING, Tactic.EXAGGERATION)
# Short sentences are read together, since a punch line is nothing without what leads up to it.
_CHARACTERS_TOGETHER = 200
# The reader's lines for techniques suit a post. In a longer text, which is mostly plain, they would
# raise more false alarms than true ones, so there it has to be sure of bias and marks alike.
_POST_CHARACTERS, _SURELY_BIASED, _SURELY_MARKED = 600, 0.95, 0.8

_Read = Callable[[str], Wording]


def detect(article: Article, part: range, calculator: TrainedCalculator) -> list[Technique]:
    """In the order of their sentences. It asks no language model, and blocks."""
    found = [
        Technique(ABUSE, article.sentences[n], n)
        for n in part
        if calculator.glance(article.sentences[n]).score.abusive
    ]
    is_post = len(article.text) <= _POST_CHARACTERS
    # A sentence is read to choose it, and again for its marks.
    read = cache(calculator.wording)
    for run in _runs(article, part) if is_post else _surely_biased(article, part, read):
        found += _techniques(article, run, read, is_post=is_post)
    # So that the names of one quote stand together.
    return sorted(
        dict.fromkeys(found),
        key=lambda it: (it.sentence, article.sentences[it.sentence].find(it.quote), it.quote),
    )


def _runs(article: Article, part: range) -> list[range]:
    runs: list[range] = []
    for n in (n for n in part if not article.is_heading(n)):
        longer = range(runs[-1].start, n + 1) if runs and runs[-1].stop == n else None
        if longer and len(article.passage(longer)) <= _CHARACTERS_TOGETHER:
            runs[-1] = longer
        else:
            runs.append(range(n, n + 1))
    return runs


def _surely_biased(article: Article, part: range, read: _Read) -> Iterator[range]:
    """Each sentence that is no quotation, and reads as biased both alone and in its passage."""

    def is_sure(sentences: range) -> bool:
        return read(article.passage(sentences)).bias > _SURELY_BIASED

    for passage in article.passages:
        own = [range(n, n + 1) for n in passage if n in part and not article.is_heading(n)]
        if own and is_sure(passage):
            yield from (it for it in own if not article.quotes_someone(it) and is_sure(it))


def _techniques(article: Article, run: range, read: _Read, *, is_post: bool) -> Iterator[Technique]:
    wording = read(article.passage(run))
    in_words = [mark for mark in wording.techniques if mark.tactic in _IN_WORDS]
    if not is_post:
        in_words = list(_sure(wording.phrases))
        wording = replace(wording, techniques=_sure(wording.techniques))
    elif wording.is_biased and not in_words:
        in_words = [Mark(Tactic.SLANT, it.start, it.end) for it in wording.phrases]
    for mark in in_words:
        yield from _quoted(mark, article, run)
    if not (others := sorted(_tactics(wording).difference(_IN_WORDS))):
        return
    # A plain sentence must not be quoted for its neighbour's technique.
    alone = {n: read(clean(article.sentences[n])) if len(run) > 1 else wording for n in run}
    most_biased = max(run, key=lambda n: alone[n].bias)
    for tactic in others:
        for n in [n for n in run if tactic in _tactics(alone[n])] or [most_biased]:
            yield Technique(tactic.value, article.sentences[n], n)


def _sure(marks: tuple[Mark, ...]) -> tuple[Mark, ...]:
    return tuple(mark for mark in marks if mark.likelihood > _SURELY_MARKED)


def _tactics(wording: Wording) -> set[Tactic]:
    return {mark.tactic for mark in wording.techniques}


def _quoted(mark: Mark, article: Article, run: range) -> Iterator[Technique]:
    """From each sentence of the run that the mark reaches into."""
    start, end = mark.start, mark.end
    for n in run:
        sentence = article.sentences[n]
        cleaned = clean(sentence)
        if start < len(cleaned) and end > 0:
            for first, last in as_written(sentence, cleaned, [(max(start, 0), end)]):
                yield Technique(mark.tactic.value, sentence[first:last], n)
        start, end = start - len(cleaned) - 1, end - len(cleaned) - 1
