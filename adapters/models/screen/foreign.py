"""Spots text that the encoder, which knows only English, cannot judge."""

import regex

from adapters.models.screen.excerpts import excerpts_of
from core.language import ENGLISH, language_of

# Lone letters from other scripts are emoticons or mathematics.
_OTHER_SCRIPT = regex.compile(r"(?:[^\P{L}\p{Latin}\p{Common}]\p{M}*){3}|\p{Han}{2}|\p{Hangul}{2}")


def is_foreign(text: str) -> bool:
    """Whether any part is in another script, or clearly in another language."""
    return bool(_OTHER_SCRIPT.search(text)) or any(
        language_of(part) != ENGLISH for part in excerpts_of(text)
    )
