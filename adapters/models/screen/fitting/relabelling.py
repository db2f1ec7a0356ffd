"""Corrects the files whose label says who wrote a post, and not what it is about.

Two weak witnesses are asked: a list of cue words, and a head that has not seen the row.
"""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from adapters.models.screen.fitting.corpus import SOURCES, Row
from adapters.models.screen.fitting.training import train_head
from adapters.models.screen.head import Vectors

_CUE_PATTERNS = Path(__file__).with_name("cues.txt").read_text(encoding="utf-8").splitlines()
_CUE = re.compile(rf"\b(?:{'|'.join(_CUE_PATTERNS)})\b", re.IGNORECASE)
_NOISY = {source.name for source in SOURCES if source.noisy}
_SURELY_EVERYDAY = 0.03
_DOUBTFUL = 0.3
_LIKELY_POLITICAL = 0.7


def has_cue(text: str) -> bool:
    return bool(_CUE.search(text))


def relabel(rows: Sequence[Row], vectors: Vectors, seed: int) -> list[Row]:
    """Return the rows with corrected labels, less those that stay in doubt."""
    labels = np.array([row.political for row in rows], np.float64)
    shares = np.array(
        [
            row.share * (row.source not in _NOISY or has_cue(row.text) == row.political)
            for row in rows
        ]
    )
    odd = np.arange(len(rows)) % 2 == 1
    likelihoods = np.empty(len(rows))
    for half in (odd, ~odd):
        head = train_head(vectors, labels, shares * ~half, seed)
        likelihoods[half] = head.likelihoods(vectors[half])
    return [
        replace(row, political=verdict)
        for row, likelihood in zip(rows, likelihoods, strict=True)
        if (verdict := _verdict(row, likelihood)) is not None
    ]


def _verdict(row: Row, likelihood: float) -> bool | None:
    if row.source not in _NOISY:
        return row.political
    if has_cue(row.text):
        return True if likelihood >= (_SURELY_EVERYDAY if row.political else _DOUBTFUL) else None
    if row.political and likelihood >= _LIKELY_POLITICAL:
        return True
    return False if likelihood < (_SURELY_EVERYDAY if row.political else _DOUBTFUL) else None
