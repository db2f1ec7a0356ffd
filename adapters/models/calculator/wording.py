"""Reads how a passage is worded, with the English reader and a small change fitted for that."""

import re
from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from adapters.models.calculator.heads import Heads
from adapters.models.calculator.network import Network
from adapters.models.calculator.reading import SCALE, strongest_runs
from adapters.models.curves import worth
from core.models import Mark, Tactic, Wording
from core.text.spelling import Word, spelt_out

# Each technique's head, by the teacher's letter, and the likelihood above which it says yes.
# Some are low because the annotators of SemEval-2021 task 6 mark more than the teacher does.
TECHNIQUES = {
    Tactic.LOADED: ("L", 0.05),
    Tactic.NAME_CALLING: ("N", 0.05),
    Tactic.EXAGGERATION: ("E", 0.2),
    Tactic.SMEAR: ("S", 0.3),
    Tactic.DOUBT: ("D", 0.4),
    Tactic.FEAR: ("F", 0.2),
    Tactic.FLAG_WAVING: ("P", 0.3),
    Tactic.SLOGAN: ("Z", 0.4),
    Tactic.WHATABOUTISM: ("W", 0.3),
    Tactic.ONE_CAUSE: ("C", 0.2),
    Tactic.BLACK_AND_WHITE: ("K", 0.25),
    Tactic.STRAW_MAN: ("M", 0.5),
    Tactic.GLITTER: ("G", 0.5),
    Tactic.CLICHE: ("T", 0.4),
}
# Each speaks of the whole passage and of each word.
HEADS = ("opinion", "coloured", "biased", "heavily", *"QBLNESDFPZWCKMGT")
_OPINION = 0.5
# With no word to blame, the reader must be surer.
_BIASED, _BIASED_AS_A_WHOLE = 0.6, 0.8
# Of a word. One under the second is not to blame, even if it is the passage's strongest.
_MARKED, _FAINT = 0.35, 0.08
# They show what is quoted, and what is only asked.
_PUNCTUATION = re.compile(
    r"""(?P<quote>["\u201c\u201d]|(?<!\w)['\u2018](?=\w)|(?<=[^\Ws]|[.,!?])['\u2019](?!\w))"""
    r"|[,.:?!](?![\w.?!])"
)
_WORD_CHARACTERS = 24


def pieces_of(cleaned: str) -> list[Word]:
    """The words as the calculator spells them, with the punctuation between them."""
    marks = _PUNCTUATION.finditer(cleaned)
    punctuation = [Word('"' if it["quote"] else it[0], *it.span()) for it in marks]
    words = [it._replace(spelling=it.spelling[:_WORD_CHARACTERS]) for it in spelt_out(cleaned)]
    return sorted(words + punctuation, key=lambda piece: piece.start)


def is_word(spelling: str) -> bool:
    return spelling not in '",.:?!'


def by_its_heads(passage: str, network: Network) -> Wording:
    pieces = pieces_of(passage)
    of_passage, of_pieces = network.run([piece.spelling for piece in pieces])
    whole = dict(zip(HEADS, of_passage, strict=True))
    each = dict(zip(HEADS, _joined(passage, pieces, of_pieces).T, strict=True))

    def places(head: str) -> tuple[tuple[int, int], ...]:
        return strongest_runs(pieces, each[head].tolist(), _MARKED)

    def phrase(start: int, end: int) -> Mark:
        within = [start <= piece.start < end for piece in pieces]
        said = {head: float(each[head][within].max()) for head in ("biased", *"BLNE")}
        # A name or an overstatement is mostly loaded too.
        for tactic in (Tactic.NAME_CALLING, Tactic.EXAGGERATION):
            if said[TECHNIQUES[tactic][0]] > 0.5:
                return Mark(tactic, start, end, said["biased"])
        tactic = Tactic.LOADED if said["L"] > said["B"] else Tactic.SLANT
        return Mark(tactic, start, end, said["biased"])

    phrases = tuple(phrase(*it) for it in places("biased") if each["biased"].max() > _FAINT)
    return Wording(
        whole["opinion"] > _OPINION,
        _against(_BIASED if phrases else _BIASED_AS_A_WHOLE, whole["biased"]),
        phrases,
        tuple(
            Mark(tactic, *place, whole[head])
            for tactic, (head, line) in TECHNIQUES.items()
            if whole[head] > line
            for place in places(head)
        ),
    )


def _joined(passage: str, pieces: Sequence[Word], rows: NDArray[np.float32]) -> NDArray[np.float32]:
    """So that "out-of-touch" and "cruel, heartless" are each quoted whole."""
    rows = rows * np.array([[is_word(piece.spelling)] for piece in pieces], np.float32)
    first = 0
    for n, (before, piece) in enumerate(pairwise(pieces), 1):
        first = first if passage[before.end : piece.start] == "-" else n
        rows[first : n + 1] = rows[first : n + 1].max(0)
        if before.spelling == "," and n > 1:
            rows[n - 1] = np.minimum(rows[n - 2], rows[n])
    return rows


def by_the_calculator(words: Sequence[Word], heads: Heads, causes: Sequence[float]) -> Wording:
    """For other languages, in which only heat can be heard."""
    places = strongest_runs(words, causes, SCALE.cause)
    phrases = tuple(Mark(Tactic.LOADED, *place) for place in places if heads.sharp > SCALE.sharp)
    is_smear = heads.contempt > SCALE.contempt
    smears = tuple(Mark(Tactic.SMEAR, *place) for place in places if is_smear)
    is_opinion = heads.opinion > _OPINION
    return Wording(is_opinion, _against(SCALE.sharp, heads.sharp), phrases, phrases + smears)


def _against(line: float, likelihood: float) -> float:
    return worth(((0.0, line, 1.0), (0.0, 0.5, 1.0)), likelihood)
