"""A post while it is being edited: whole, or one hostile sentence at a time.

A small model that edits a long post drops and bends its calm sentences too, and a check of the
whole can miss that. Apart, those sentences are never written again.
"""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from core import prompts
from core.judge import Rejected, may_be_pointless
from core.loaded_words import loaded_words
from core.references import MarkedPost
from core.result import Opinion
from core.text_comparison import content_words, words_of

# How likely a text is to be hostile, whatever its subject. Blocks for milliseconds.
Hostility = Callable[[str], float]

# For each attempt, the charge from which a sentence is edited.
_CHARGED = (0.35, 0.2, 0.1)
# What an insult adds to the charge: the encoder misses some in a sentence without its post.
_INSULT = 0.35
# A wording must lose a fifth of the charge to be worth the change.
_CALMER = 0.8
_NO_OBJECTION = content_words("none")
# A stop, but not after a title, an initial or a list's number.
_SENTENCE_END = re.compile(
    r"(?<!\w)(?:mrs?|ms|dr|st|rep|sen|gov|gen|pres|jr|sr|vs?|jan|[a-z]|\d\d?)\.(?= )"
    r"|(?P<stop>[.!?][\"')]?)(?= )",
    re.IGNORECASE,
)


@dataclass(eq=False)
class Part:
    """Its texts have the post's marks."""

    original: str
    opinions: Sequence[Opinion]
    # The calmest faithful wording so far, which is empty once it is cut.
    wording: str
    rejected: list[Rejected]


@dataclass(frozen=True)
class Draft:
    part: Part
    # Empty for a part that is only an insult.
    text: str
    faults: tuple[str, ...] = ()


class Revision:
    def __init__(
        self,
        post: str,
        opinions: Sequence[Opinion],
        rejected: Sequence[Rejected],
        hostility: Hostility | None,
    ) -> None:
        """Without `hostility`, the post is one part."""
        self.is_by_sentence = hostility is not None
        self._post = post
        self._hostility = hostility or (lambda _: 0.0)
        self._parts = [Part(post, opinions, post, [*rejected])]
        if hostility and len(sentences := sentences_of(post)) > 1:
            self._parts = [
                Part(each, _about(each, opinions), each, [*rejected]) for each in sentences
            ]

    def to_edit(self, attempt: int) -> list[Part]:
        """The charged parts, or else the one that comes nearest. Counts from 1, and blocks."""
        least = _CHARGED[min(attempt, len(_CHARGED)) - 1]
        worded = [part for part in self._parts if _has_words(part.wording)] or self._parts
        charges = {part: self._charge(part, part.wording) for part in worded}
        return [part for part in worded if charges[part] >= min(least, max(charges.values()))]

    def has_no_point(self, drafts: Sequence[Draft]) -> bool:
        is_short = may_be_pointless(MarkedPost.unmarked(self._post))
        return is_short and not _has_words(self._text(drafts))

    def take(self, drafts: Sequence[Draft]) -> tuple[str, tuple[str, ...]]:
        """The post after these drafts, and its faults. Blocks.

        Each draft that is faithful and clearly calmer stands from now on. If none is, the others
        are tried in place, for the calculator to judge.
        """
        faithful = [draft for draft in drafts if not draft.faults]
        if not _has_words(self._text(faithful)):
            return self._text([]), (prompts.read("feedback")["has_a_point"],)
        calmer = list(filter(self._is_calmer, faithful))
        for draft in calmer:
            draft.part.wording = draft.text
        tried = calmer or faithful or drafts
        faults = dict.fromkeys(fault for draft in tried for fault in draft.faults)
        return self._text(tried), tuple(faults)

    def _text(self, drafts: Sequence[Draft]) -> str:
        tried = {draft.part: draft.text for draft in drafts}
        return " ".join(filter(None, (tried.get(part, part.wording) for part in self._parts)))

    def _is_calmer(self, draft: Draft) -> bool:
        part = draft.part
        return self._charge(part, draft.text) < _CALMER * self._charge(part, part.wording)

    def _charge(self, part: Part, wording: str) -> float:
        if not _has_words(wording):
            return 0.0
        words = MarkedPost.unmarked(wording)
        is_listed = any(each.is_strong for each in loaded_words(words))
        is_named = bool(_about(words, part.opinions))
        return self._hostility(words) + _INSULT * (is_listed + is_named)


def sentences_of(post: str) -> list[str]:
    ends = [found.end() for found in _SENTENCE_END.finditer(post) if found["stop"]]
    return [post[start:end].strip() for start, end in zip([0, *ends], [*ends, None], strict=True)]


def _has_words(marked: str) -> bool:
    return bool(words_of(MarkedPost.unmarked(marked)))


def _about(sentence: str, opinions: Sequence[Opinion]) -> list[Opinion]:
    words = content_words(sentence)
    return [each for each in opinions if content_words(each.text) & words - _NO_OBJECTION]
