"""The propaganda detector: names the techniques that the trained reader finds, and quotes them."""

from collections.abc import Iterator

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


def detect(article: Article, part: range, calculator: TrainedCalculator) -> list[Technique]:
    """In the order of their sentences. It asks no language model, and blocks."""
    found = [
        Technique(ABUSE, article.sentences[n], n)
        for n in part
        if calculator.glance(article.sentences[n]).score.abusive
    ]
    for run in _runs(article, part):
        found += _techniques(article, run, calculator)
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


def _techniques(article: Article, run: range, calculator: TrainedCalculator) -> Iterator[Technique]:
    wording = calculator.wording(article.passage(run))
    in_words = [mark for mark in wording.techniques if mark.tactic in _IN_WORDS]
    if wording.is_biased and not in_words:
        in_words = [Mark(Tactic.SLANT, it.start, it.end) for it in wording.phrases]
    for mark in in_words:
        yield from _quoted(mark, article, run)
    if not (others := sorted(_tactics(wording).difference(_IN_WORDS))):
        return
    # A plain sentence must not be quoted for its neighbour's technique.
    alone = {
        n: calculator.wording(clean(article.sentences[n])) if len(run) > 1 else wording for n in run
    }
    most_biased = max(run, key=lambda n: alone[n].bias)
    for tactic in others:
        for n in [n for n in run if tactic in _tactics(alone[n])] or [most_biased]:
            yield Technique(tactic.value, article.sentences[n], n)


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
