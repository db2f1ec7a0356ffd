"""The two indices. Both definitions are ours, so neither compares with a published value."""

from core.lens import prompts
from core.lens.framing_map import Findings
from core.text.comparison import content_words


def divergence(findings: Findings) -> float | None:
    """One minus the Jaccard overlap of the content words in the two analysts' framings."""
    # Every framing opens with these, and they say nothing of the article.
    openings = content_words(prompts.read("readers")["stock_words"])
    sides = [content_words(" ".join(framing.views)) - openings for framing in findings.framings]
    if len(sides) != 2 or not all(sides):
        return None
    return 1 - len(sides[0] & sides[1]) / len(sides[0] | sides[1])


def manipulation(findings: Findings) -> float | None:
    """The share of sentences that hold a quoted technique."""
    if not findings.sentences_checked:
        return None
    return len({each.sentence for each in findings.techniques}) / findings.sentences_checked
