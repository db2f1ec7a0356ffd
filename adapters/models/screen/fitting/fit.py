"""Fits a screen file: the calculator labels public rows, and an operator's examples join them."""

import json
import random
import re
import zlib
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from adapters.models.calculator.fitting.examples import read_examples
from adapters.models.calculator.fitting.sources import PLACEHOLDER
from adapters.models.calculator.network import Network
from adapters.models.encoder import SentenceEncoder
from adapters.models.screen.excerpts import excerpts_of
from adapters.models.screen.fitting.training import train_head
from adapters.models.screen.hashtags import HashtagSplitter
from adapters.models.screen.weights import Weights
from core.cleaning import clean
from core.errors import InputError

# How many rows of each public file are used.
SOURCES = {
    "congress_tweets": 3000,
    "ibm_argkp": 1000,
    "twinviews": 800,
    "quiz_9axes": 216,
    "quiz_politiscales": 117,
    "chat_reddit_goemotions": 5000,
    "chat_irc_ubuntu": 2000,
}
# How much more often than a public row an example is drawn.
_BUNDLED_SHARE, _OWN_SHARE = 4.0, 12.0
_HELD_OUT_ONE_IN = 5
_POLITICAL_EXAMPLES_KEPT = 0.97
_CUTOFF_RANGE = (0.001, 0.5)
_VOCABULARY_WORDS = 8000
_PLAIN_WORD = re.compile(r"(?<![\w#'\u2019])(?:[a-z]{2,}|a|i)\b")


@dataclass(frozen=True)
class Fit:
    weights: Weights
    # The share of each group that passes, judged by a head that was not trained on it.
    held_out_pass_rates: dict[str, float]


def fit_screen(encoder: SentenceEncoder, folder: Path, example_files: Sequence[Path] = ()) -> Fit:
    own = {text: label for file in example_files for text, label in _own_examples(file)}
    public = [text for name, rows in SOURCES.items() for text in _sample(folder, name)[:rows]]
    teacher = Network()
    rows = {text: (teacher.read(text).political, 1.0) for text in public}
    rows |= {text: (label, _BUNDLED_SHARE) for text, label in bundled_examples()}
    rows |= {text: (label, _OWN_SHARE) for text, label in own.items()}

    counts = Counter(word for text in public for word in _PLAIN_WORD.findall(text.lower()))
    vocabulary = tuple(word for word, _ in counts.most_common(_VOCABULARY_WORDS))
    texts = list(map(HashtagSplitter(vocabulary).spell_out, rows))
    vectors = encoder.embed(texts)
    labels, shares = np.array(list(rows.values())).T
    held = np.flatnonzero(shares > 1)[::_HELD_OUT_ONE_IN]
    trial = train_head(vectors, labels, shares * ~np.isin(np.arange(len(rows)), held), seed=0)
    found = np.array([trial.likelihoods(encoder.embed(excerpts_of(texts[n]))).max() for n in held])
    political, everyday = found[labels[held] > 0.5], found[labels[held] <= 0.5]
    # A missed flag costs more than a wasted score.
    lowest_kept = np.quantile(political, 1 - _POLITICAL_EXAMPLES_KEPT, method="lower")
    cutoff = float(np.clip(np.floor(lowest_kept * 1000) / 1000, *_CUTOFF_RANGE))
    return Fit(
        Weights(train_head(vectors, labels, shares, seed=0), cutoff, vocabulary),
        {
            "political examples": float(np.mean(political >= cutoff)),
            "everyday examples": float(np.mean(everyday >= cutoff)),
        },
    )


def bundled_examples() -> Iterator[tuple[str, float]]:
    """Those of the calculator's English examples that are clearly political, or clearly not."""
    chance = random.Random(0)
    for example in read_examples():
        for row in example.rows(chance) if example.language == "en" else ():
            if row.targets.get("political") in (0, 1) and (text := clean(row.text)):
                yield text, row.targets["political"]


def _sample(folder: Path, name: str) -> list[str]:
    """The file's distinct texts, cleaned, in an order that is arbitrary but always the same."""
    file = folder / f"{name}.jsonl"
    texts = {clean(PLACEHOLDER.sub(" ", fields["text"])) for _, fields in _records(file)} - {""}
    if not texts:
        raise InputError(f"{file} holds no text to fit on.")
    return sorted(texts, key=lambda text: (zlib.crc32(text.encode()), text))


def _own_examples(file: Path) -> Iterator[tuple[str, float]]:
    for number, fields in _records(file):
        if not isinstance(fields.get("political"), bool):
            raise InputError(f'Line {number} of {file} needs "political": true or false.')
        if text := clean(fields["text"]):
            yield text, float(fields["political"])


def _records(file: Path) -> Iterator[tuple[int, dict[str, Any]]]:
    try:
        lines = file.read_bytes().splitlines()
    except OSError as error:
        raise InputError(f"Cannot read {file}: {error.strerror}.") from error
    for number, line in enumerate(lines, 1):
        if not line.strip():
            continue
        try:
            fields = json.loads(line)
        except (ValueError, RecursionError):
            fields = None
        if not isinstance(fields, dict) or not isinstance(fields.get("text"), str):
            raise InputError(f'Line {number} of {file} is not a JSON object with a "text".')
        yield number, fields
