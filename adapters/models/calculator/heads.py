"""What a reader says of a post: a likelihood from each of its heads."""

from typing import NamedTuple


class Heads(NamedTuple):
    # Each is that of this level of the rubric or a higher one.
    opinion: float
    sharp: float
    contempt: float
    abuse: float
    political: float
    # Whom the contempt is for, if there is any.
    member: float
    figure: float
    side: float
    group: float
    threat: float
    doxxing: float
    at_risk: float
    # The author's stance.
    left: float
    right: float
    libertarian: float
    authoritarian: float
    not_english: float


LEVELS = ("opinion", "sharp", "contempt", "abuse")
TARGETS = ("member", "figure", "side", "group")
DANGERS = ("threat", "doxxing", "at_risk")
# Stands between the post that is answered and the reply.
THEN = "\u00bb"
