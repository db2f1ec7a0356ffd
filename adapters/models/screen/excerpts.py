"""The parts of a post that are judged separately, since an embedding averages what it reads."""

import re

from core.passages import split_passages

_SENTENCE_END = re.compile(r"(?<=[.!?])\s+")
_MIN_SENTENCE_WORDS = 3
_WINDOW_WORDS = 16
_WINDOW_STEP = 10
_RUN_ON_WORDS = 24


def excerpts_of(text: str) -> list[str]:
    """Each passage, each of its sentences, and overlapping stretches of a run-on sentence."""
    excerpts = []
    for passage in split_passages(text):
        excerpts.append(passage)
        for sentence in _SENTENCE_END.split(passage):
            words = sentence.split()
            if len(words) >= _MIN_SENTENCE_WORDS:
                excerpts.append(sentence)
            if len(words) > _RUN_ON_WORDS:
                excerpts.extend(_windows(words))
    return list(dict.fromkeys(excerpts))


def _windows(words: list[str]) -> list[str]:
    last = len(words) - _WINDOW_WORDS
    starts = [*range(0, last, _WINDOW_STEP), last]
    return [" ".join(words[start : start + _WINDOW_WORDS]) for start in starts]
