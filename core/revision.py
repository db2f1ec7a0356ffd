"""A post while it is being edited: whole, or one hostile sentence at a time.

A small model that edits a long post drops and bends its calm sentences too, and a check of the
whole can miss that. Here those sentences are copied, and each edit is checked by itself.
"""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from core import prompts
from core.judge import Rejected, may_be_pointless
from core.loaded_words import loaded_words, plain_words
from core.references import MarkedPost
from core.result import Opinion
from core.text_comparison import content_words, words_of

# How likely a text is to be hostile, whatever its subject. Blocks for milliseconds.
Hostility = Callable[[str], float]

_CHARGED = 0.35
# What an insult adds to the charge: the encoder misses some in a sentence without its post.
_INSULT = 0.35
# A wording must lose a fifth of the charge to be worth the change.
_CALMER = 0.8
# A sentence with more plain words than this, and no insult, makes a claim.
_WORDS_OF_A_JIBE = 2
_NO_OBJECTION = content_words("none")
# A stop, but not after a title, an initial or a list's number.
_SENTENCE_END = re.compile(
    r"(?<!\w)(?:mrs?|ms|dr|st|rep|sen|gov|gen|pres|jr|sr|vs?|jan|[a-z]|\d\d?)\.(?= )"
    r"|(?P<stop>[.!?][\"')]?)(?= )",
    re.IGNORECASE,
)
_UNSTOPPED = re.compile(r"(?<=[^\W\d])\Z")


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
        self._post = post
        self._hostility = hostility or (lambda _: 0.0)
        self._parts = [Part(post, opinions, post, [*rejected])]
        if hostility and len(sentences := sentences_of(post)) > 1:
            self._parts = [
                Part(each, _about(each, opinions), each, [*rejected]) for each in sentences
            ]

    @property
    def is_split(self) -> bool:
        return len(self._parts) > 1

    def to_edit(self) -> list[Part]:
        """The charged parts, or else the one that comes nearest. Blocks."""
        worded = [part for part in self._parts if _has_words(part.wording)] or self._parts
        charges = {part: self._charge(part, part.wording) for part in worded}
        least = min(_CHARGED, max(charges.values()))
        return [part for part in worded if charges[part] >= least]

    def may_cut(self, part: Part) -> bool:
        """Whether to believe that it is only an insult."""
        words = MarkedPost.unmarked(part.original)
        if not self.is_split:
            return may_be_pointless(words)
        is_jibe = len(plain_words(words)) <= _WORDS_OF_A_JIBE or _has_insult(words)
        return is_jibe and part.wording == part.original

    def has_no_point(self, drafts: Sequence[Draft]) -> bool:
        is_short = may_be_pointless(MarkedPost.unmarked(self._post))
        return is_short and not _has_words(self._text(drafts))

    def take(self, drafts: Sequence[Draft]) -> tuple[str, tuple[str, ...]]:
        """The post after these drafts, and its faults. Blocks.

        Each draft that is faithful and clearly calmer stands from now on. If none is, the others
        are tried in place, for the calculator to judge.
        """
        drafts = [draft for draft in drafts if draft.text != draft.part.original]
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
        texts = [text for part in self._parts if (text := tried.get(part, part.wording))]
        # The editor may leave out the stop that parts a sentence from the next.
        return " ".join([*(_UNSTOPPED.sub(".", text) for text in texts[:-1]), *texts[-1:]])

    def _is_calmer(self, draft: Draft) -> bool:
        part = draft.part
        return self._charge(part, draft.text) < _CALMER * self._charge(part, part.wording)

    def _charge(self, part: Part, wording: str) -> float:
        if not _has_words(wording):
            return 0.0
        words = MarkedPost.unmarked(wording)
        is_named = bool(_about(words, part.opinions))
        return self._hostility(words) + _INSULT * (_has_insult(words) + is_named)


def sentences_of(post: str) -> list[str]:
    ends = [found.end() for found in _SENTENCE_END.finditer(post) if found["stop"]]
    return [post[start:end].strip() for start, end in zip([0, *ends], [*ends, None], strict=True)]


def _has_words(marked: str) -> bool:
    return bool(words_of(MarkedPost.unmarked(marked)))


def _has_insult(words: str) -> bool:
    return any(each.is_strong for each in loaded_words(words))


def _about(sentence: str, opinions: Sequence[Opinion]) -> list[Opinion]:
    """Those that name a word of it which no earlier one has: each costs time to read."""
    unnamed, heard = content_words(sentence) - _NO_OBJECTION, []
    for opinion in opinions:
        if named := content_words(opinion.text) & unnamed:
            heard.append(opinion)
            unnamed -= named
    return heard
