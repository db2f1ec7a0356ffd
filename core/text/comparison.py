"""Compares texts by their words."""

import re
from difflib import SequenceMatcher

_WORD = re.compile(r"[^\W_]+")
_WHOLE_WORD = re.compile(r"\w+(?:['\u2019]\w+)*")
_GRAMMAR = """
about above after again against all also and any are because been before being between both but
can could did does doing down during each for from further had has have having her here hers him
his how into its itself just may might more most much must nor not now off once only other our out
over own same shall she should some such than that the their them then there these they this those
through too under until upon very was were what when where whether which while who whom whose why
will with would you your
"""
_FUNCTION_WORDS = frozenset(_GRAMMAR.split())
# Enough of a word to match its other forms: regulate, regulation.
_STEM_LETTERS = 6


def words_of(text: str) -> list[str]:
    return _WORD.findall(text.casefold())


def whole_words_of(text: str) -> list[str]:
    """Reads "isn't" as one word, and as it reads "isnt"."""
    return words_of(re.sub("['\u2019]", "", text))


def content_words(text: str) -> set[str]:
    words = (word for word in words_of(text) if word not in _FUNCTION_WORDS)
    return {_stem(word) for word in words if len(word) > 2 or word.isdigit()}


def coverage(text: str, source: str) -> float:
    """The share of the text's content words that the source has too."""
    words = content_words(text)
    return len(words & content_words(source)) / len(words) if words else 0.0


def share_kept(original: str, rewrite: str) -> float:
    """The share of the original's words that the rewrite has in the same order."""
    words = words_of(original)
    kept = SequenceMatcher(None, words, words_of(rewrite), autojunk=False).get_matching_blocks()
    return sum(each.size for each in kept) / max(1, len(words))


def changed_spans(original: str, rewrite: str) -> tuple[tuple[int, int], ...]:
    """The start and end of each run of the original's words that the rewrite cut or replaced."""
    words = list(_WHOLE_WORD.finditer(original))
    before = [word[0].casefold() for word in words]
    matcher = SequenceMatcher(None, before, _WHOLE_WORD.findall(rewrite.casefold()))
    return tuple(
        (words[first].start(), words[end - 1].end())
        for change, first, end, _, _ in matcher.get_opcodes()
        if change in ("replace", "delete")
    )


def difference(original: str, rewrite: str) -> list[tuple[str, str]]:
    """The words of both in order, each run marked "kept", "cut" or "added"."""
    before, after = original.split(), rewrite.split()
    runs = []
    for change, start, end, new_start, new_end in SequenceMatcher(
        None, before, after
    ).get_opcodes():
        runs.append(("kept" if change == "equal" else "cut", before[start:end]))
        if change != "equal":
            runs.append(("added", after[new_start:new_end]))
    return [(kind, " ".join(words)) for kind, words in runs if words]


def _stem(word: str) -> str:
    return re.sub(r"(?<=\w{3})(?:ing|ed|es|e|s)$", "", word)[:_STEM_LETTERS]
