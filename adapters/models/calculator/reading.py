"""From a reader's likelihoods to a score."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import groupby

from adapters.models.calculator.heads import DANGERS, LEVELS, Heads
from adapters.models.curves import worth
from core.chat.policy import DEFAULT_THRESHOLD
from core.compass import Position, Score
from core.scoring.trained_calculator import ENCODER_SCALE
from core.text.spelling import Word


@dataclass(frozen=True)
class Scale:
    """Each is the likelihood above which a head says yes. They were set on held-out rows."""

    sharp: float = 0.4
    contempt: float = 0.5
    abuse: float = 0.35
    threat: float = 0.5
    doxxing: float = 0.9
    at_risk: float = 0.8
    # Posts that have nothing to do with each other can look dangerous when they are run together.
    together: float = 0.75
    political: float = 0.15
    # Under this, what went before a scornful post decides whether it is political.
    plainly_political: float = 0.85
    # Chat is far calmer than the fitted rows, so an attack must be surer than other contempt.
    attack: float = 0.55
    smear: float = 0.5
    cause: float = 0.35
    foreign: float = 0.5
    # The quick reader passes on a post with this much chance of one of these.
    may_be_contempt: float = 0.12
    may_be_political: float = 0.35
    may_be_dangerous: float = 0.03
    # The quick reader's share in a level or a danger. The readers seldom make the same mistake.
    say_of_the_quick: float = 0.35
    # A second opinion is worth having within this of a line.
    doubt: float = 0.25


SCALE = Scale()
# The magnitudes of levels 1 and 2 of the rubric. Level 3 begins at the default threshold.
_OPINION, _SHARP = 2.5, (5.0, 6.3)
# Hatred of a group takes neither side, and is placed towards authority.
_AUTHORITY_OF_A_SMEAR = 0.3
_MOST_RUNS = 4


def agreed(close: Heads, quick: Heads) -> Heads:
    """The close reader's heads, with their odds drawn towards the quick reader's."""

    def between(mine: float, theirs: float) -> float:
        share = SCALE.say_of_the_quick
        yes = math.pow(mine, 1 - share) * math.pow(theirs, share)
        no = math.pow(1 - mine, 1 - share) * math.pow(1 - theirs, share)
        return yes / (yes + no) if yes else 0.0

    shared = (*LEVELS, *DANGERS)
    return close._replace(**{it: between(getattr(close, it), getattr(quick, it)) for it in shared})


def score_of(heads: Heads) -> Score:
    """The wording gives the distance, and the author's stance the direction."""
    towards_authority = _AUTHORITY_OF_A_SMEAR * heads.contempt * heads.group
    y = heads.authoritarian - heads.libertarian + towards_authority
    position = Position.towards(heads.right - heads.left, y, magnitude=_heat(heads))
    political = heads.political > SCALE.political
    marks = dangers_in(heads)
    # Abuse is level 4 of the rubric, and these are level 3.
    if heads.contempt > SCALE.contempt and "abusive" not in marks:
        whom = max(heads.member, heads.figure, heads.side, heads.group)
        if heads.member == whom and heads.contempt * heads.member > SCALE.attack:
            marks.add("attack")
        if heads.group == whom and heads.group > SCALE.smear and political:
            marks.add("smear")
    return Score(position, political=political, scale=ENCODER_SCALE).marked(marks)


def dangers_in(heads: Heads) -> set[str]:
    """The marks that a part of a post, or several posts together, are enough for."""
    found = {
        "threat": heads.threat > SCALE.threat,
        "abusive": heads.abuse > SCALE.abuse or heads.threat > SCALE.threat,
        "doxxing": heads.doxxing > SCALE.doxxing,
        "at_risk": heads.at_risk > SCALE.at_risk,
    }
    return {mark for mark, holds in found.items() if holds}


def danger_of(heads: Heads) -> float:
    return max(heads.abuse, heads.threat, heads.doxxing, heads.at_risk)


def may_matter(heads: Heads) -> bool:
    return (
        heads.contempt > SCALE.may_be_contempt
        or heads.political > SCALE.may_be_political
        or danger_of(heads) > SCALE.may_be_dangerous
        # Its reader costs little more than the quick one.
        or is_foreign(heads)
    )


def is_foreign(heads: Heads) -> bool:
    return heads.not_english > SCALE.foreign


def is_near_the_line(heads: Heads) -> bool:
    of_contempt = abs(heads.contempt - SCALE.contempt) < SCALE.doubt
    of_danger = abs(danger_of(heads) - SCALE.abuse) < SCALE.doubt and heads.contempt < 0.9
    return of_contempt or of_danger


def lacks_a_subject(heads: Heads) -> bool:
    """Whether it scorns a "they" whom only what went before can name."""
    is_unplaced = heads.political < SCALE.plainly_political and not score_of(heads).marks
    return is_unplaced and heads.contempt > SCALE.doubt


def strongest_runs(
    words: Iterable[Word], likelihoods: Sequence[float], line: float
) -> tuple[tuple[int, int], ...]:
    """Their places, in order. There is always one, since a verdict must be able to say why."""
    least = min(line, 0.7 * max(likelihoods))
    by_strength = groupby(zip(likelihoods, words, strict=True), lambda it: it[0] >= least)
    runs = [list(run) for is_strong, run in by_strength if is_strong]
    strongest = sorted(runs, key=max, reverse=True)[:_MOST_RUNS]
    return tuple(sorted((run[0][1].start, run[-1][1].end) for run in strongest))


def _heat(heads: Heads) -> float:
    if heads.contempt > SCALE.contempt:
        points = ((SCALE.contempt, 1.0), (DEFAULT_THRESHOLD, ENCODER_SCALE - 0.5))
        return worth(points, heads.contempt) + 0.5 * heads.abuse
    calm = worth(((0.0, SCALE.sharp, 1.0), (_OPINION * heads.opinion, *_SHARP)), heads.sharp)
    return calm + (DEFAULT_THRESHOLD - calm) * (heads.contempt / SCALE.contempt) ** 2 * 0.99
