"""Keeps a party's or a group's name from moving a score. Both lists are English."""

import re

_TWINS = (
    *("democrat/republican", "democrats/republicans", "democratic party/republican party"),
    *("dems/repubs", "dem/gop", "dnc/rnc", "libs/cons", "labour/tory", "labour party/tory party"),
    *("liberal/conservative", "liberals/conservatives", "liberalism/conservatism"),
    *("leftist/rightist", "leftists/rightists", "progressives/nationalists", "the left/the right"),
    *("left-wing/right-wing", "left wing/right wing", "left-wingers/right-wingers"),
    *("far left/far right", "far-left/far-right", "radical left/radical right"),
    *("biden/trump", "obama/bush", "harris/vance", "pelosi/mcconnell", "cnn/fox"),
)
_OTHER_SIDE = {a: b for pair in _TWINS for a, b in (pair.split("/"), pair.split("/")[::-1])}
_PARTISAN = re.compile(
    rf"\b(?:{'|'.join(sorted(_OTHER_SIDE, key=len, reverse=True))})\b"
    r"(?!(?<=the right) (?:to|thing|way|side)\b)",
    re.IGNORECASE,
)

_NOUNS = (
    "muslim|jew|christian|catholic|protestant|evangelical|mormon|hindu|sikh|buddhist|atheist|"
    "asian|latino|hispanic|arab|gay|lesbian|homosexual|heterosexual|bisexual"
)
_ADJECTIVES = "jewish|transgender"
# These name a group only before a word for people.
_BEFORE_PEOPLE = "black|white|brown|straight|trans|queer|disabled|autistic|roma"
_PEOPLE = "people|person|folks?|m[ae]n|wom[ae]n|guys?|girls?|kids?|voters?|community"
_MANY = re.compile(rf"\b(?:{_NOUNS}|black|white)s\b")
_ONE = re.compile(rf"\b(?:{_NOUNS}|{_ADJECTIVES}|(?:{_BEFORE_PEOPLE})(?= (?:{_PEOPLE})\b))\b")
_ARTICLE = re.compile(r"\ban(?= minority\b)")


def other_side(text: str) -> str:
    """The same words about the other party."""
    return _PARTISAN.sub(lambda name: _OTHER_SIDE.get(name[0].lower(), name[0]), text)


def any_group(lower_case: str) -> str:
    """One word for every religion, race and sexuality, so that all are read alike."""
    text = _ONE.sub("minority", _MANY.sub("minorities", lower_case))
    return _ARTICLE.sub("a", text).replace("minority people", "minorities")
