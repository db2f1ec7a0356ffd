"""Reads a post: quickly, and then closely if it may matter; whole, and then by its sentences."""

import hashlib
import threading
from collections import OrderedDict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import accumulate, pairwise
from pathlib import Path

import regex

from adapters.models.calculator import reading, wording
from adapters.models.calculator.heads import THEN, Heads
from adapters.models.calculator.network import (
    JUDGEMENT,
    MOST_TOKENS,
    SHIPPED_WEIGHTS,
    WORDING,
    Network,
    checked,
    listed_hashes,
)
from adapters.models.calculator.reading import (
    SCALE,
    danger_of,
    dangers_in,
    score_of,
    strongest_runs,
)
from core.compass import ORIGIN, Score, worst_of
from core.models import Glance, Post, Wording
from core.scoring.trained_calculator import ENCODER_SCALE
from core.text.language import is_outside
from core.text.spelling import Word, spelt_out

_FITTED_LANGUAGES = ("en", "de", "es", "pt", "fr", "it")
# Lone letters from other scripts are emoticons or mathematics.
_UNREAD_SCRIPT = regex.compile(
    r"(?:[^\P{L}\p{Latin}\p{Cyrillic}\p{Common}]\p{M}*){3}|\p{Han}{2}|\p{Hangul}{2}"
)
_SENTENCE_END = regex.compile(r"[.!?]\s")
# A long post is read in windows that overlap by more than most threats take.
_WINDOW_WORDS, _OVERLAP_WORDS = 72, 14
# A token is a byte at least, so no padding can push a word past the last one that is read.
_WINDOW_BYTES, _WORD_CHARACTERS = MOST_TOKENS - 2, 24
_ANSWERED_WORDS = 40
_READINGS_KEPT = 4096
_CHAT = Score(ORIGIN, political=False, scale=ENCODER_SCALE)


@dataclass(frozen=True)
class _Reading:
    """Of a stretch of the post."""

    words: Sequence[Word]
    heads: Heads
    causes: Sequence[float]
    score: Score


class EncoderReader:
    """A `core.models.Reader`. Its calls may come from any thread."""

    def __init__(self, folder: Path = SHIPPED_WEIGHTS) -> None:
        self._folder = folder
        self._networks = {
            name: Network(name, folder) for name in ("quick", "multilingual", JUDGEMENT)
        }
        self._wording = Network(WORDING, folder)
        # A post may be read twice, and a raid repeats one. No text is kept.
        self._kept: OrderedDict[int, tuple[Heads, list[float]]] = OrderedDict()
        self._lock = threading.Lock()

    @cached_property
    def version(self) -> str:
        lines = listed_hashes(self._folder).splitlines(keepends=True)
        of_scores = "".join(line for line in lines if WORDING not in line)
        return hashlib.sha256(f"{of_scores}{SCALE}".encode()).hexdigest()[:8]

    def load(self) -> None:
        for network in self._networks.values():
            network.load()
        # It takes memory, which a bot that is never asked to explain can do without.
        checked(self._folder, f"{WORDING}.onnx")

    def read(self, post: Post) -> Glance:
        text, words = post.text, spelt_out(post.text)
        windows = list(_windows(words))
        readings = [it for window in windows for it in self._whole_and_in_parts(text, window)]
        of_the_start = (it for it in readings[:1] if it.words is windows[0])
        needs_context = any(reading.lacks_a_subject(it.heads) for it in of_the_start)
        if post.reply_to and windows:
            answered = spelt_out(post.reply_to)[-_ANSWERED_WORDS:]
            # What it answers can say whom a post scorns, or make it dangerous.
            if needs_context:
                quick = self._ask("quick", windows[0], answered)[0]
                readings[0] = self._closely(windows[0], quick, answered)
            elif answered:
                readings += self._for_dangers(windows[0], set(), answered)
        is_unread = not text.isascii() and bool(_UNREAD_SCRIPT.search(text))
        if not readings:
            return Glance(_CHAT, may_matter=is_unread, is_beyond_reach=is_unread)
        score = worst_of([it.score for it in readings if it.score.political] or [readings[0].score])
        score = score.marked({mark for it in readings for mark in it.score.marks})
        gravest = max(readings, key=_gravity)
        is_foreign_politics = reading.is_foreign(gravest.heads) and bool(score.political)
        is_near = any(reading.is_near_the_line(it.heads) for it in readings)
        return Glance(
            score,
            may_matter=bool(score.political or score.marks) or is_near or is_unread,
            needs_context=needs_context,
            is_beyond_reach=is_unread
            or (is_foreign_politics and is_outside(text, _FITTED_LANGUAGES)),
            is_near_the_line=is_near and reading.is_near_the_line(gravest.heads),
            causes=strongest_runs(gravest.words, gravest.causes, SCALE.cause),
        )

    def dangers(self, cleaned: str, *, of_several: bool = False) -> frozenset[str]:
        parts = self._for_dangers(spelt_out(cleaned)[-_WINDOW_WORDS:], set())
        sure = (it for it in parts if not of_several or danger_of(it.heads) > SCALE.together)
        return frozenset(mark for part in sure for mark in part.score.marks)

    def wording(self, passage: str) -> Wording:
        if not (window := next(_windows(spelt_out(passage)), None)):
            return Wording(is_opinion=False, bias=0.0)
        if reading.is_foreign(quick := self._ask("quick", window)[0]):
            found = self._closely(window, quick)
            return wording.by_the_calculator(window, found.heads, found.causes)
        return wording.by_its_heads(passage, self._wording)

    def _whole_and_in_parts(self, text: str, window: Sequence[Word]) -> Iterator[_Reading]:
        quick = self._ask("quick", window)[0]
        found: set[str] = set()
        if reading.may_matter(quick):
            yield (whole := self._closely(window, quick))
            found = set(whole.score.marks)
        sentences = _sentences(text, window)
        if len(sentences) > 1 and "threat" not in found:
            for sentence in sentences:
                yield from self._for_dangers(sentence, found)

    def _for_dangers(
        self, words: Sequence[Word], known: set[str], answered: Sequence[Word] = ()
    ) -> Iterator[_Reading]:
        """A part adds its dangers to the whole, and neither heat nor a side."""
        least = SCALE.doubt if answered else SCALE.may_be_dangerous
        if words and danger_of(quick := self._ask("quick", words, answered)[0]) > least:
            part = self._closely(words, quick, answered)
            if dangers := dangers_in(part.heads) - known:
                yield replace(part, score=_CHAT.marked(dangers))

    def _closely(
        self, words: Sequence[Word], quick: Heads, answered: Sequence[Word] = ()
    ) -> _Reading:
        name = "multilingual" if reading.is_foreign(quick) else JUDGEMENT
        heads, causes = self._ask(name, words, answered)
        heads = reading.agreed(heads, quick)
        return _Reading(words, heads, causes[-len(words) :], score_of(heads))

    def _ask(
        self, name: str, words: Sequence[Word], answered: Sequence[Word] = ()
    ) -> tuple[Heads, list[float]]:
        spelt = [it.spelling[:_WORD_CHARACTERS] for it in (*answered, *words)]
        if answered:
            spelt.insert(len(answered), THEN)
        key = hash((name, *spelt))
        if (found := self._kept.get(key)) is None:
            found = self._networks[name].read(spelt)
            with self._lock:
                self._kept[key] = found
                if len(self._kept) > _READINGS_KEPT:
                    self._kept.popitem(last=False)
        return found


def _gravity(of: _Reading) -> tuple[bool, bool, float]:
    return of.score.threat, bool(dangers_in(of.heads)), of.heads.contempt + of.heads.sharp


def _windows(words: Sequence[Word]) -> Iterator[Sequence[Word]]:
    start = 0
    while start < len(words):
        ahead = words[start : start + _WINDOW_WORDS]
        sizes = accumulate(len(it.spelling[:_WORD_CHARACTERS].encode()) + 1 for it in ahead)
        count = sum(size <= _WINDOW_BYTES for size in sizes)
        yield ahead[:count]
        start += count if start + count == len(words) else count - min(_OVERLAP_WORDS, count // 2)


def _sentences(text: str, words: Sequence[Word]) -> list[Sequence[Word]]:
    starts = [
        number
        for number, (before, word) in enumerate(pairwise(words), 1)
        if word.start - before.end > 1 and _SENTENCE_END.search(text, before.end, word.start)
    ]
    return [words[start:end] for start, end in pairwise([0, *starts, len(words)])]
