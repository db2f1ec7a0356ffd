"""From training files to weights: sample, relabel, restyle, choose the cut-off, train."""

import random
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from adapters.models.encoder import SentenceEncoder
from adapters.models.screen.excerpts import excerpts_of
from adapters.models.screen.fitting import corpus
from adapters.models.screen.fitting.corpus import Row
from adapters.models.screen.fitting.relabelling import has_cue, relabel
from adapters.models.screen.fitting.restyling import restyle
from adapters.models.screen.fitting.training import train_head
from adapters.models.screen.hashtags import HashtagSplitter
from adapters.models.screen.head import Head, Numbers, Vectors
from adapters.models.screen.weights import Weights

_SEED = 0
_RESTYLED_COPIES = 3
_POLITICAL_EXAMPLES_KEPT = 0.97
_CUTOFF_RANGE = (0.001, 0.5)


@dataclass(frozen=True)
class Fit:
    weights: Weights
    # The share of each group that passes, judged by heads that were not trained on it.
    held_out_pass_rates: dict[str, float]


def fit_screen(encoder: SentenceEncoder, folder: Path, example_files: Sequence[Path] = ()) -> Fit:
    files = (*corpus.BUNDLED_EXAMPLES, *example_files)
    examples = [row for file in files for row in corpus.read_examples(file)]
    public = {source: corpus.read_source(folder, source) for source in corpus.SOURCES}
    vocabulary = corpus.common_words(row for rows in public.values() for row in rows)
    hashtags = HashtagSplitter(vocabulary)
    reader = _Reader(encoder, hashtags)

    rows = [row for source in public for row in _sample(source, public[source])] + examples
    support_chat = [row for row in rows if row.source == corpus.SUPPORT_CHAT]
    rows = relabel(rows, reader.whole(rows), _SEED)
    rows += _restyled(examples) + _everyday_excerpts(support_chat + examples, hashtags)
    vectors = reader.whole(rows)
    labels = np.array([row.political for row in rows], np.float64)
    shares = np.array([row.share for row in rows])
    folds = np.array([row.fold for row in rows])

    heads = [train_head(vectors, labels, shares * (folds != n), _SEED) for n in range(corpus.FOLDS)]
    political = reader.held_out([row for row in examples if row.political], heads)
    everyday = reader.held_out([row for row in examples if not row.political], heads)
    support = reader.held_out(support_chat, heads)
    cutoff = _cutoff(political)
    return Fit(
        Weights(train_head(vectors, labels, shares, _SEED), cutoff, vocabulary),
        {
            "political examples": float(np.mean(political >= cutoff)),
            "everyday examples": float(np.mean(everyday >= cutoff)),
            "support chat": float(np.mean(support >= cutoff)),
        },
    )


def _sample(source: corpus.Source, rows: list[Row]) -> list[Row]:
    sample, rest = rows[: source.sample_size], rows[source.sample_size :]
    if source.name == corpus.REDDIT:
        # Its political comments are the only informal ones in the public files: take them all.
        sample += [row for row in rest if has_cue(row.text)]
    return sample


def _restyled(examples: Sequence[Row]) -> list[Row]:
    # A copy keeps its original's fold, so that the two are held out together.
    return [
        replace(row, text=restyle(row.text, random.Random(f"{_SEED} {copy} {row.text}")))
        for row in examples
        for copy in range(_RESTYLED_COPIES)
    ]


def _everyday_excerpts(rows: Sequence[Row], hashtags: HashtagSplitter) -> list[Row]:
    # Every part of an everyday post is everyday. The same does not hold for a political one.
    return [
        replace(row, text=excerpt)
        for row in rows
        if not row.political
        for excerpt in excerpts_of(hashtags.spell_out(row.text))[1:]
    ]


def _cutoff(political: Numbers) -> float:
    lowest_kept = np.quantile(political, 1 - _POLITICAL_EXAMPLES_KEPT, method="lower")
    return float(np.clip(np.floor(lowest_kept * 1000) / 1000, *_CUTOFF_RANGE))


class _Reader:
    """Embeds rows the way the screen will, each distinct text once."""

    def __init__(self, encoder: SentenceEncoder, hashtags: HashtagSplitter) -> None:
        self._encoder = encoder
        self._hashtags = hashtags
        self._vectors: dict[str, Vectors] = {}

    def whole(self, rows: Sequence[Row]) -> Vectors:
        return self._embed([self._hashtags.spell_out(row.text) for row in rows])

    def held_out(self, rows: Sequence[Row], heads: Sequence[Head]) -> Numbers:
        """Each row's likelihood under the head that was trained without its fold."""
        return np.array([heads[row.fold].likelihoods(self._excerpts(row)).max() for row in rows])

    def _excerpts(self, row: Row) -> Vectors:
        return self._embed(excerpts_of(self._hashtags.spell_out(row.text)))

    def _embed(self, texts: list[str]) -> Vectors:
        for text in texts:
            if text not in self._vectors:
                self._vectors[text] = self._encoder.embed([text])[0]
        return np.array([self._vectors[text] for text in texts])
