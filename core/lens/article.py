"""An article as sentences, passages and parts. Each sentence is an exact slice of the text."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from math import ceil

from core.errors import InputError
from core.text.cleaning import clean

MAX_CHARACTERS = 30_000
MIN_CHARACTERS = 40
# The encoder reads each, and a list or a log has far more of them than prose.
MAX_SENTENCES = 500
# The embedded model reads a part in one call, which other work has to wait for.
PART_CHARACTERS = 1600
SENTENCE_CHARACTERS = 500
# A paragraph is cut where it can be after the first, and anywhere after the second.
_LONG_PASSAGE, _LONGEST_PASSAGE = 400, 1000

_GAP = re.compile(r"\s+|(?<=[\u3002\uff01\uff1f])")
_CLOSERS = "\"')]\u2019\u201c\u201d\u00bb"
_STOPS = tuple(".!?\u2026\u3002\uff01\uff1f")
_ABBREVIATION = re.compile(
    r"(?<![\w'\u2019])(?:[A-Z]|(?:[A-Za-z]\.)+[A-Za-z]|Mrs?|Ms|Dr|Prof|Sens?|Reps?|Gov|Gen|Lt|Col"
    r"|Sgt|Capt|Rev|St|Jr|Sr|vs?|Inc|Corp|Co|Jan|Feb|Aug|Sept?|Oct|Nov|Dec)\.$"
)
# A line this long that ends in mid-sentence was wrapped. A shorter one is a heading.
_WRAPPED_LINE = 60
# A text with a line this long is not wrapped at all.
_UNWRAPPED_LINE = 160
_TITLE_CHARACTERS = 120
# Only one that is long enough to be a statement. One that is never closed is taken to end soon.
_QUOTATION = re.compile(
    r"""(?<![^\s(\[\u2014:])(?:"(?=\S)|[\u201c\u201e\u00ab]|``)"""
    r"""((?:(?!'')[^"\u201c\u201d\u00bb]){40,1000})"""
)


@dataclass(frozen=True)
class Article:
    text: str
    title: str = ""

    @cached_property
    def sentences(self) -> tuple[str, ...]:
        return tuple(sentences_of(self.text))

    @cached_property
    def starts(self) -> tuple[int, ...]:
        """Where each sentence lies in the text."""
        starts, end = [], 0
        for sentence in self.sentences:
            starts.append(self.text.index(sentence, end))
            end = starts[-1] + len(sentence)
        return tuple(starts)

    @cached_property
    def parts(self) -> tuple[range, ...]:
        """Runs of sentences, of about equal length, that together hold them all."""
        lengths = [len(sentence) for sentence in self.sentences]
        total = sum(lengths)
        count = ceil(total / PART_CHARACTERS)
        starts: list[int] = []
        read = 0
        for index, length in enumerate(lengths):
            if (read + length / 2) * count >= len(starts) * total:
                starts.append(index)
            read += length
        return tuple(range(*ends) for ends in pairwise([*starts, len(lengths)]))

    @cached_property
    def passages(self) -> tuple[range, ...]:
        """The paragraphs, not cut in a quotation, after a colon or before a short retort."""
        firsts = [0]
        for n, (earlier, start) in enumerate(pairwise(self.starts), 1):
            before = self.sentences[n - 1]
            is_new_line = "\n" in self.text[earlier + len(before) : start]
            length = start - self.starts[firsts[-1]]
            is_retort = len(self.sentences[n]) < MIN_CHARACTERS and not self.is_heading(n)
            goes_on = is_retort or before.endswith(":") or any(start in q for q in self._quotations)
            if length > _LONGEST_PASSAGE or (
                (is_new_line or length > _LONG_PASSAGE) and not goes_on
            ):
                firsts.append(n)
        return tuple(range(*ends) for ends in pairwise([*firsts, len(self.sentences)]))

    def is_heading(self, index: int) -> bool:
        """Whether the sentence is a short line of its own, with no full stop, above prose."""
        return self.sentences[index] in self._titles and any(
            len(each) >= MIN_CHARACTERS and not each.isupper() and each not in self._titles
            for each in self.sentences[index + 1 :]
        )

    def excerpt(self, run: range) -> str:
        """The sentences as they were written, or "" if one breaks off, as a photo's credit does."""
        if not all(self.sentences[n].rstrip(_CLOSERS + " ").endswith((*_STOPS, ":")) for n in run):
            return ""
        bounds = (*self.starts, len(self.text))
        return self.text[bounds[run.start] : bounds[run.stop]].strip()

    def quotes_someone(self, run: range) -> bool:
        start, end = self.starts[run.start], self.starts[run[-1]] + len(self.sentences[run[-1]])
        return any(each.start < end and start < each.stop for each in self._quotations)

    @cached_property
    def _quotations(self) -> list[range]:
        """The places from after each opening mark to its closing one."""
        return [range(each.start(1), each.end(1) + 1) for each in _QUOTATION.finditer(self.text)]

    @cached_property
    def _titles(self) -> set[str]:
        lines = map(str.strip, self.text.splitlines())
        return {
            line
            for line in lines
            if len(line) <= _TITLE_CHARACTERS and not line.rstrip(_CLOSERS).endswith((".", "!"))
        }

    def passage(self, indices: Iterable[int]) -> str:
        """Sentences as a model reads them."""
        return " ".join(clean(self.sentences[n]) for n in indices)


def accept(text: str, title: str = "") -> Article:
    """Raise `InputError` for a text that is too long or too short to map."""
    text = text.strip()
    if len(text) > MAX_CHARACTERS:
        raise too_long(text)
    article = Article(text, title)
    if len(article.sentences) > MAX_SENTENCES:
        raise InputError(
            f"The article has over {MAX_SENTENCES} sentences or lines. Map it in pieces."
        )
    if len(article.passage(range(len(article.sentences)))) < MIN_CHARACTERS:
        raise InputError("There is too little text to map. Give at least a full sentence.")
    return article


def too_long(text: str) -> InputError:
    return InputError(
        f"The article has {len(text):,} characters, and the limit is {MAX_CHARACTERS:,}. "
        "Map it in pieces."
    )


def sentences_of(text: str) -> list[str]:
    """Those that hold a word."""
    return [piece for piece in map(str.strip, _pieces(text)) if clean(piece)]


def _pieces(text: str) -> Iterator[str]:
    start = line_start = last_gap = 0
    has_wrapping = all(len(line) < _UNWRAPPED_LINE for line in text.splitlines())
    for gap in _GAP.finditer(text + "\n\n"):
        while gap.start() - start > SENTENCE_CHARACTERS:
            cut = last_gap if last_gap > start else start + SENTENCE_CHARACTERS
            yield text[start:cut]
            start = cut
        last_gap = gap.end()
        is_wrapped = has_wrapping and gap.start() - line_start >= _WRAPPED_LINE
        if _ends_sentence(text, gap, is_wrapped=is_wrapped):
            yield text[start : gap.start()]
            start = gap.end()
        if "\n" in gap[0]:
            line_start = gap.end()


def _ends_sentence(text: str, gap: re.Match[str], *, is_wrapped: bool) -> bool:
    breaks = gap[0].count("\n")
    if breaks > 1:
        return True
    if text[gap.end() : gap.end() + 1].islower() and not breaks:
        return False
    before = text[max(0, gap.start() - 16) : gap.start()]
    if before.rstrip(_CLOSERS).endswith(_STOPS) and not _ABBREVIATION.search(before):
        return True
    return breaks == 1 and not (is_wrapped or text[gap.end() :][:1].islower())
