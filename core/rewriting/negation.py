"""Finds a "not" that an English rewrite lost or gained, which entailment misses in a long post."""

import re

from core.text.comparison import content_words, whole_words_of

_CLAUSE_END = re.compile(r"[.,;:!?]")
_NEGATION = re.compile(
    r"no|not|never|cannot|(?:ai|are|ca|could|did|do|does|has|have|is|should|was|were|wo|would)nt"
)
# After one of these, words can deny a thing with no negation: "they should care", "fail to act".
_MAY_DENY = re.compile(r"(?:sh|c|w)ould|to|stop|little|few|nobody|nothing|only|zero|without")
_WORDS_IN_REACH = 4


def flipped_phrases(original: str, rewrite: str) -> list[str]:
    """Pairs of words that both texts have, and that only one of them negates."""
    before, after = _negated(original), _negated(rewrite)
    return [pair for pair in before if pair in after and before[pair].isdisjoint(after[pair])]


def _negated(text: str) -> dict[str, set[bool]]:
    """Whether each pair of words is negated. Both answers stand where it is not plain."""
    found: dict[str, set[bool]] = {}
    for clause in _CLAUSE_END.split(text):
        words = whole_words_of(clause)
        for at in range(len(words) - 1):
            if not content_words(pair := " ".join(words[at : at + 2])):
                continue
            lead = words[max(0, at - _WORDS_IN_REACH) : at]
            answers = found.setdefault(pair, set())
            if lead and _NEGATION.fullmatch(lead[-1]):
                answers.add(True)
            elif any(_NEGATION.fullmatch(word) or _MAY_DENY.fullmatch(word) for word in lead):
                answers.update((True, False))
            else:
                answers.add(False)
    return found
