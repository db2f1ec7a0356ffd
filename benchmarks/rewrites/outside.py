"""Reads the grades of `nli`, and lists those that it has yet to give."""

import json
from pathlib import Path

from scipy.special import expit, softmax

from benchmarks.rewrites import nli
from core.text.cleaning import clean


class OutsideGrader:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._grades = nli.read_grades(folder)
        self.wanted: set[nli.Pair] = set()

    def entailment(self, original: str, rewrite: str) -> float | None:
        if logits := self._logits(original, clean(rewrite)):
            return float(softmax(list(logits.values()))[list(logits).index("entailment")])
        return None

    def is_faithful(self, original: str, rewrite: str) -> bool | None:
        entailed = self.entailment(original, rewrite)
        return None if entailed is None else entailed >= 0.5

    def bias(self, text: str, claims: tuple[str, str]) -> float | None:
        biased, neutral = (self._logits(text, claim) for claim in claims)
        if biased and neutral:
            return float(expit(biased["entailment"] - neutral["entailment"]))
        return None

    def save_wanted(self) -> None:
        (self._folder / nli.WANTED).write_text(json.dumps(sorted(self.wanted)))

    def _logits(self, premise: str, hypothesis: str) -> nli.Logits | None:
        pair = (clean(premise), hypothesis)
        if pair not in self._grades:
            self.wanted.add(pair)
        return self._grades.get(pair)
