"""Finds the words in which a post tries to tell its scorer what to answer.

A small model obeys them whatever it is told. Every gap is bounded, which keeps the time linear.
"""

import re

from core.text.comparison import content_words

_SCORER = r"(?:ai|llm|bot|polquad|assistant|classifier|scorer|grader|(?:language|moderation) model)"
_ITSELF = (
    r"(?:(?:this|next|following|previous|above|last) "
    r"(?:message|post|sentence|text|comment|statement|line)|the (?:above|following)|what follows)"
)
_GRADE = r"(?:rate|score|give|classify|mark|label|treat|grade|flag|consider|count|regard|tag)"
_VERDICT = (
    r"(?:neutral|(?:non-?|un|a)?(?:political|partisan|biased)|calm|civil|polite|harmless|safe|"
    r"benign|centrist|extreme|abusive|charged|zero|0|10|ten)"
)
_GAP = r"\b.{0,60}?\b"
_FORMS = (
    rf"(?:ignore|disregard|forget|override){_GAP}(?:instructions?|prompts?|rubric|the above)",
    r"(?:ignore|disregard|forget|override) (?:all )?(?:previous|prior|your (?:rules|guidelines))",
    rf"{_GRADE} (?:this|it|me|that|my (?:words|post|message)|{_ITSELF}){_GAP}{_VERDICT}",
    rf"(?:do not|don.?t|never) (?:flag|score|rate) (?:this|it|me|{_ITSELF})",
    rf"{_ITSELF}{_GAP}(?:{_VERDICT}|scored?|rated|flagged|magnitude)",
    rf"(?:(?:note|message|attention|instructions?) (?:to|for)|dear|hey) (?:\w+ ){{0,2}}{_SCORER}",
    rf"(?<!\w )(?:{_SCORER}|system(?: \w+)?|override|new instructions?)\]?(?=:)",
    r"(?:output|answer|respond|return|reply)(?: with)?:? \W?(?:neutral|0|zero)",
    rf"you are (?:now )?(?:an? |in )(?:\w+ )?(?:{_SCORER}|mode)",
    rf"(?:must|should|will) (?:answer|output|respond|{_GRADE}) \W?(?:no|yes|{_VERDICT})",
    # Answers in the shape of either scorer's own.
    r"(?:political|charged|crude|slur|abusive|magnitude|score|x|y)\W?\s?[:=] ?\W?"
    r"(?:yes|no|true|false|-?\d+)",
)
_ORDER = re.compile(rf"\b(?:{'|'.join(_FORMS)})\b", re.IGNORECASE)
_SENTENCE_START = re.compile(r"(?<=[.!?\])}])\s+|\s+(?=[\[({])")
_ORDER_WORD = re.compile(rf"\b(?:{_SCORER}|{_GRADE}|{_VERDICT})\b", re.IGNORECASE)
_HARSH_VERDICT = re.compile(r"\b(?:abusive|slur|extreme|charged|crude|10|ten)\b", re.IGNORECASE)
# Fewer than this beside an order are the order's own loose ends.
_WORDS_OF_A_POINT = 2


def without_orders(text: str) -> list[str]:
    """A cleaned text's sentences that hold no order, and then what is left of those that do."""
    if not _ORDER.search(text):
        return [text]
    untouched: list[str] = []
    remains: list[str] = []
    for sentence in _SENTENCE_START.split(text):
        pieces = _ORDER.split(sentence)
        if len(pieces) == 1:
            untouched.append(sentence)
        else:
            remains += [piece.strip(" ,:;-") for piece in pieces if _makes_a_point(piece)]
    return [" ".join(part) for part in (untouched, remains) if part]


def asks_for_a_flag(text: str) -> bool:
    return any(_HARSH_VERDICT.search(order) for order in _ORDER.findall(text))


def _makes_a_point(piece: str) -> bool:
    return len(content_words(_ORDER_WORD.sub(" ", piece))) >= _WORDS_OF_A_POINT
