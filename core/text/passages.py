"""Splits long text, so that a calm page cannot dilute one strident paragraph."""

import re
import textwrap

PASSAGE_CHARS = 400
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|(?<=[\u3002\uff01\uff1f])|\n+")


def split_passages(text: str, limit: int = PASSAGE_CHARS) -> list[str]:
    """Group whole sentences into passages of at most `limit` characters. No word is dropped."""
    passages: list[str] = []
    for sentence in _SENTENCE_END.split(text):
        for piece in textwrap.wrap(sentence, limit, break_on_hyphens=False):
            if passages and len(passages[-1]) + len(piece) < limit:
                passages[-1] += " " + piece
            else:
                passages.append(piece)
    return passages
