"""Tells which language a text is in, when there is enough of it to be sure."""

from collections.abc import Collection
from functools import cache
from lzma import LZMAError
from typing import Any

from core.errors import InputError

ENGLISH = "en"
# Log-likelihood by which one language must beat another. Short chat is easily misread.
_CLEAR_LEAD = 18.0


def language_of(text: str) -> str:
    """An ISO 639 code. English, unless another language is clearly likelier."""
    likelihoods = _likelihoods(text)
    best = max(likelihoods, key=likelihoods.__getitem__)
    return best if likelihoods[best] - likelihoods[ENGLISH] > _CLEAR_LEAD else ENGLISH


def is_outside(text: str, languages: Collection[str]) -> bool:
    """Whether some other language is clearly likelier than each of these."""
    likelihoods = _likelihoods(text)
    return max(likelihoods.values()) - max(map(likelihoods.__getitem__, languages)) > _CLEAR_LEAD


def differ_in_language(first: str, second: str) -> bool:
    """Whether each text is clearly not in the other's language."""
    one, other = _likelihoods(first), _likelihoods(second)
    leads = [
        max(own.values()) - own[max(theirs, key=theirs.__getitem__)]
        for own, theirs in ((one, other), (other, one))
    ]
    return min(leads) > _CLEAR_LEAD


def _likelihoods(text: str) -> dict[str, float]:
    return dict(_identifier().rank(text.lower()))


@cache
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    try:
        return LanguageIdentifier.from_model_file(MODEL_FILE)
    except (EOFError, LZMAError):
        raise InputError("py3langid's model file is damaged. Install py3langid again.") from None
    except OSError as error:
        raise InputError(
            f"py3langid cannot unpack its model in the temporary folder: {error.strerror}. "
            "Make room there, or set TMPDIR to another folder."
        ) from None
