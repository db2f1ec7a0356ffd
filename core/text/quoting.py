"""Finds the words that a post puts in someone's mouth."""

import re

# A single quote mark inside a word is an apostrophe.
_QUOTE = re.compile(
    r"""["\u201c\u201e\u00ab][^"\u201c\u201d\u00bb]{1,400}["\u201c\u201d\u00bb]"""
    r"|(?<!\w)['\u2018](?:[^'\u2018\u2019]|(?<=\w)['\u2019](?=\w)){1,400}['\u2019](?!\w)"
)
_ATTRIBUTION = re.compile(
    r"\b(?:said|says?|saying|told|tells?|wrote|writes?|reads?|according to|quote[sd]?|"
    r"(?:call|claim|tweet|post|brand|label|shout|chant|warn|report)(?:s|l?ed|ing)?|"
    r"(?:describ|accus|declar|argu|denounc)(?:es?|ed|ing))\b",
    re.IGNORECASE,
)


def own_words(text: str) -> str | None:
    """The text with its quotes left blank; None unless it says that someone said them."""
    blanked, quotes = _QUOTE.subn('"..."', text)
    return blanked if quotes and _ATTRIBUTION.search(blanked) else None
