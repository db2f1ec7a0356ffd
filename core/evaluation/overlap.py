"""How many of a text's words its rewrite keeps."""

import re

_WORD = re.compile(r"\w+")


def jaccard(first: str, second: str) -> float:
    one, other = set(_words(first)), set(_words(second))
    return len(one & other) / len(one | other) if one or other else 0.0


def rouge_l(first: str, second: str) -> float:
    """The F1 of the longest common subsequence of words, unstemmed, in any script."""
    one, other = _words(first), _words(second)
    lengths = [0] * (len(other) + 1)
    for word in one:
        above = lengths[:]
        for n, other_word in enumerate(other):
            lengths[n + 1] = above[n] + 1 if word == other_word else max(above[n + 1], lengths[n])
    return 2 * lengths[-1] / (len(one) + len(other)) if lengths[-1] else 0.0


def _words(text: str) -> list[str]:
    return _WORD.findall(text.casefold())
