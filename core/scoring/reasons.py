"""Why a post can be flagged, and all that follows from each reason.

Cards, the queue, retention, the console, the report and the command line read this table. A new
reason is a row here, and the mark of `Score` that a calculator raises it with.
"""

from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from enum import Enum, StrEnum, auto
from typing import Self

from core.compass import Score


class Shown(Enum):
    # On a card that pings, ahead of any backlog, even in shadow mode.
    URGENTLY = auto()
    # Whatever the hourly cap, and beside any incident. Only copies of one text share a card.
    ON_ITS_OWN_CARD = auto()
    # On a card, or else in an incident or a digest.
    ORDINARILY = auto()


class Rewritten(Enum):
    NEVER = auto()
    ON_REQUEST = auto()
    AT_ONCE = auto()


class Remedy(Enum):
    SUGGEST = auto()
    WARN = auto()
    DELETE = auto()
    TIME_OUT = auto()
    BAN = auto()


@dataclass(frozen=True, kw_only=True)
class Wording:
    # After "Case 1:".
    title: str
    # Beside a case in a list.
    tag: str = ""
    # What a moderator types to see only these.
    listed_as: str
    # Its line in the report.
    counted_as: str
    why: str = ""
    # For whoever asks for a rewrite of such a post.
    no_rewrite: str = "This reads as a threat or as abuse, so it gets no rewrite."
    # What a sanctioned author is told that they broke.
    rule: str = "Keep to the community's rules."
    # The draft of a moderator's warning.
    warning: str = (
        "You are welcome to disagree, but please argue with the idea and leave out the insults."
    )


@dataclass(frozen=True, kw_only=True)
class Rule:
    # The field of `Score` that raises it, whatever the threshold.
    mark: str | None = None
    shown: Shown
    rewritten: Rewritten
    # Its words outlast their author's edit, deletion and erasure.
    is_evidence: bool = False
    lapses: bool
    is_decided_in_bulk: bool
    # False for what is no offence: no warning, timeout or deletion, and no place in a history.
    is_sanctioned: bool = True
    # What its card offers first, in order. Any other is under More, but a ban must be listed.
    remedies: tuple[Remedy, ...] = (Remedy.WARN, Remedy.DELETE)
    wording: Wording


_NO_THREATS = "Do not threaten anyone, or call for violence."
_THREAT_WARNING = "Your post reads as a threat. That is never allowed here, even as a joke."


class Reason(StrEnum):
    """Gravest first."""

    rule: Rule

    def __new__(cls, name: str, rule: Rule) -> Self:
        reason = str.__new__(cls, name)
        reason._value_, reason.rule = name, rule
        return reason

    THREAT = (
        "threat",
        Rule(
            mark="threat",
            shown=Shown.URGENTLY,
            rewritten=Rewritten.NEVER,
            is_evidence=True,
            lapses=False,
            is_decided_in_bulk=False,
            remedies=(Remedy.TIME_OUT, Remedy.DELETE, Remedy.BAN),
            wording=Wording(
                title="URGENT, a threat",
                tag="threat",
                listed_as="threats",
                counted_as="Threats",
                why="It reads as a threat of violence, which is always flagged.",
                rule=_NO_THREATS,
                warning=_THREAT_WARNING,
            ),
        ),
    )
    AT_RISK = (
        "at_risk",
        Rule(
            mark="at_risk",
            shown=Shown.URGENTLY,
            rewritten=Rewritten.NEVER,
            lapses=False,
            is_decided_in_bulk=False,
            is_sanctioned=False,
            wording=Wording(
                title="URGENT, someone may be at risk",
                tag="at risk",
                listed_as="risk",
                counted_as="Members at risk",
                why="Its author may mean to harm themselves. That is no offence: please reach out.",
                no_rewrite=(
                    "This reads as if its author may harm themselves. If that is you, please talk "
                    "to someone now."
                ),
            ),
        ),
    )
    REPORTED_THREAT = (
        "reported_threat",
        Rule(
            shown=Shown.URGENTLY,
            rewritten=Rewritten.NEVER,
            lapses=False,
            is_decided_in_bulk=False,
            remedies=(Remedy.TIME_OUT, Remedy.DELETE, Remedy.BAN),
            wording=Wording(
                title="URGENT, reported as a threat",
                tag="reported threat",
                listed_as="reported-threats",
                counted_as="Reported as threats",
                why="A member says that it is a threat.",
                no_rewrite="A member says that this is a threat, so it gets no rewrite.",
                rule=_NO_THREATS,
                warning=_THREAT_WARNING,
            ),
        ),
    )
    REPORTED_RISK = (
        "reported_risk",
        Rule(
            shown=Shown.URGENTLY,
            rewritten=Rewritten.NEVER,
            lapses=False,
            is_decided_in_bulk=False,
            is_sanctioned=False,
            wording=Wording(
                title="URGENT, someone is reported at risk",
                tag="reported risk",
                listed_as="reported-risk",
                counted_as="Reported as at risk",
                why="A member fears that somebody may harm themselves. Please reach out.",
                no_rewrite="A member fears for somebody's safety, so this gets no rewrite.",
            ),
        ),
    )
    DOXXING = (
        "doxxing",
        Rule(
            mark="doxxing",
            shown=Shown.ON_ITS_OWN_CARD,
            rewritten=Rewritten.NEVER,
            is_evidence=True,
            lapses=False,
            is_decided_in_bulk=False,
            remedies=(Remedy.DELETE, Remedy.TIME_OUT, Remedy.BAN),
            wording=Wording(
                title="private details",
                tag="doxxing",
                listed_as="doxxing",
                counted_as="Posts with private details",
                why="It seems to give away where a private person can be found or reached.",
                no_rewrite="This seems to give away private details, so it gets no rewrite.",
                rule="Do not give away where a private person can be found or reached.",
                warning="Your post gives away someone's private details. That is not allowed.",
            ),
        ),
    )
    ABUSE = (
        "abuse",
        Rule(
            mark="abusive",
            shown=Shown.ON_ITS_OWN_CARD,
            rewritten=Rewritten.NEVER,
            is_evidence=True,
            lapses=False,
            is_decided_in_bulk=False,
            remedies=(Remedy.DELETE, Remedy.WARN, Remedy.TIME_OUT),
            wording=Wording(
                title="abusive post",
                tag="abusive",
                listed_as="abuse",
                counted_as="Abusive posts",
                why="It reads as a slur, as dehumanising, or as wishing someone harm.",
                rule="Do not use slurs, make people less than human, or wish them harm.",
                warning="Your post is abusive. That is not allowed here.",
            ),
        ),
    )
    SMEAR = (
        "smear",
        Rule(
            mark="smear",
            shown=Shown.ON_ITS_OWN_CARD,
            rewritten=Rewritten.NEVER,
            lapses=False,
            is_decided_in_bulk=False,
            wording=Wording(
                title="smear of a group",
                tag="smear",
                listed_as="smears",
                counted_as="Smears of a group",
                why="It shows contempt for a social group.",
                no_rewrite="This reads as a smear of a social group, so it gets no rewrite.",
                rule="Do not demean people for who they are.",
                warning="Your post demeans people for who they are. That is not allowed here.",
            ),
        ),
    )
    ATTACK = (
        "attack",
        Rule(
            mark="attack",
            shown=Shown.ORDINARILY,
            rewritten=Rewritten.AT_ONCE,
            lapses=True,
            is_decided_in_bulk=True,
            remedies=(Remedy.WARN, Remedy.SUGGEST),
            wording=Wording(
                title="attack on a member",
                tag="attack",
                listed_as="attacks",
                counted_as="Attacks on members",
                why="It shows contempt for someone in the conversation.",
                rule="Do not insult other members.",
            ),
        ),
    )
    PARTISAN = (
        "partisan",
        Rule(
            shown=Shown.ORDINARILY,
            rewritten=Rewritten.AT_ONCE,
            lapses=True,
            is_decided_in_bulk=True,
            remedies=(Remedy.SUGGEST,),
            wording=Wording(
                title="flagged post",
                listed_as="partisan",
                counted_as="Partisan posts",
                why="It is political, and its heat is over the threshold.",
                rule="Hold any view, but argue it without contempt for people.",
            ),
        ),
    )
    REPORT = (
        "report",
        Rule(
            shown=Shown.ON_ITS_OWN_CARD,
            rewritten=Rewritten.ON_REQUEST,
            lapses=True,
            is_decided_in_bulk=True,
            wording=Wording(
                title="sent in by a member",
                tag="sent in by a member",
                listed_as="reports",
                counted_as="Sent in by members",
            ),
        ),
    )
    PHRASE = (
        "phrase",
        Rule(
            shown=Shown.ON_ITS_OWN_CARD,
            rewritten=Rewritten.ON_REQUEST,
            lapses=True,
            is_decided_in_bulk=True,
            wording=Wording(
                title="watched phrase",
                tag="watched phrase",
                listed_as="phrases",
                counted_as="Watched phrases",
            ),
        ),
    )
    UNSCORED = (
        "unscored",
        Rule(
            shown=Shown.ON_ITS_OWN_CARD,
            rewritten=Rewritten.ON_REQUEST,
            lapses=True,
            is_decided_in_bulk=True,
            wording=Wording(
                title="could not be scored",
                tag="not scored",
                listed_as="unscored",
                counted_as="Not scored",
            ),
        ),
    )


# Always gravest first.
Reasons = tuple[Reason, ...]


def in_order(reasons: Iterable[str]) -> Reasons:
    given = set(reasons)
    return tuple(reason for reason in Reason if reason in given)


def _where(holds: Callable[[Rule], object]) -> frozenset[Reason]:
    return frozenset(reason for reason in Reason if holds(reason.rule))


# The table's columns. One reason in a set is enough for it to apply to the post.
URGENT = _where(lambda rule: rule.shown is Shown.URGENTLY)
OWN_CARD = _where(lambda rule: rule.shown is not Shown.ORDINARILY)
NEVER_REWRITTEN = _where(lambda rule: rule.rewritten is Rewritten.NEVER)
REWRITTEN_AT_ONCE = _where(lambda rule: rule.rewritten is Rewritten.AT_ONCE)
EVIDENCE = _where(lambda rule: rule.is_evidence)
NEVER_LAPSING = _where(lambda rule: not rule.lapses)
DECIDED_ONE_BY_ONE = _where(lambda rule: not rule.is_decided_in_bulk)
NO_OFFENCE = _where(lambda rule: not rule.is_sanctioned)
MARKED = _where(lambda rule: rule.mark)
BANNABLE = _where(lambda rule: Remedy.BAN in rule.remedies)
BY_SCORE = MARKED | {Reason.PARTISAN}
# A member's word gives these, so no score takes them away.
SENT_IN = frozenset({Reason.REPORT, Reason.REPORTED_THREAT, Reason.REPORTED_RISK})


def reasons_in(score: Score, threshold: float) -> Reasons:
    """Those that a score gives by itself."""
    marks = score.marks
    marked = [reason for reason in MARKED if reason.rule.mark in marks]
    return in_order([*marked, *[Reason.PARTISAN] * (score.magnitude > threshold)])


def marks_of(reasons: Reasons) -> list[str]:
    return [reason.rule.mark for reason in reasons if reason.rule.mark]


def is_flagged(score: Score, threshold: float) -> bool:
    return bool(reasons_in(score, threshold))


def is_marked_as(score: Score, among: Collection[Reason]) -> bool:
    return any(reason.rule.mark in score.marks for reason in among)


def gravity(reasons: Reasons) -> int:
    """0 for none, and more for a graver first reason."""
    return len(Reason) - list(Reason).index(reasons[0]) if reasons else 0


def worded(reasons: Reasons) -> Reasons:
    """Those to tell a reader of: a lesser finding of the calculator's adds nothing."""
    return reasons[:1] + tuple(reason for reason in reasons[1:] if reason not in BY_SCORE)
