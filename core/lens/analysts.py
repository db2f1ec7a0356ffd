"""The progressive and the conservative analyst: a framing each, and what the article leaves out."""

import re

from core.lens.article import Article
from core.lens.framing_map import Framing, Side
from core.lens.questions import ask, is_blank
from core.models import Prompt
from core.text.comparison import coverage

_MISSING = re.compile(r"\bMissing:|, missing(?= the )", re.IGNORECASE)
_ALREADY_THERE = 0.8


def questions(passage: str) -> list[Prompt]:
    return [ask("readers", side, {"article": passage}) for side in Side]


def framing(side: Side, answer: str, article: Article) -> Framing:
    view, *missing = (piece.strip() for piece in _MISSING.split(answer))
    omissions = [text[0].upper() + text[1:] for text in missing if is_left_out(text, article)]
    return Framing(side, () if is_blank(view) else (view,), tuple(omissions))


def is_left_out(omission: str, article: Article) -> bool:
    """An agent sees one part, and may miss what a sentence of another part says."""
    return not is_blank(omission) and all(
        coverage(omission, sentence) < _ALREADY_THERE for sentence in article.sentences
    )
