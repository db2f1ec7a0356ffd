"""Undoes the spellings that hide a word from the tokeniser. Fitting and scoring share it."""

import re

from adapters.models.calculator.names import any_group

_HASHTAG = re.compile(r"#(\w*[^\W\d_]\w*)")
_BREAK_IN_TAG = re.compile(r"_+|(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})|(?<=\D)(?=\d)")
_SPACED_LETTERS = re.compile(r"(?<![\w'])[^\W\d_]([ .*_-])[^\W\d_](?:\1[^\W\d_]){2,}(?![\w'])")
# Digits at a word's end are left alone: they are model numbers, such as "t34".
_DIGITS_FOR_LETTERS = re.compile(
    r"(?<=[a-z])[013457@$!]{1,2}(?=[a-z])|(?<!\w)[013457$](?=[a-z]{4})"
)
_LETTERS = str.maketrans("013457@$!", "oieastasi")
_DRAWN_OUT = re.compile(r"(\D)\1{2,}")
_QUOTE_MARKS = str.maketrans("\u2018\u2019\u201c\u201d\u201e\u00ab\u00bb", '\'\'"""""')


def respell(cleaned: str) -> str:
    """Lower case, with hashtags as words, "i d i o t" and "id1ot" as "idiot", and groups alike."""
    text = _HASHTAG.sub(lambda tag: " " + _BREAK_IN_TAG.sub(" ", tag[1]), cleaned)
    text = text.lower().translate(_QUOTE_MARKS)
    text = _SPACED_LETTERS.sub(lambda run: run[0].replace(run[1], ""), text)
    text = _DIGITS_FOR_LETTERS.sub(lambda digits: digits[0].translate(_LETTERS), text)
    return any_group(" ".join(_DRAWN_OUT.sub(r"\1\1", text).split()))
