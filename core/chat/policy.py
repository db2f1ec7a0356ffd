"""What a community has chosen, as it applies in one channel.

A setting is declared once, as a field of `Policy`. Its form, its storage, its line in the audit
log and its row in the reference all follow from that.
"""

import calendar
from collections.abc import Mapping
from dataclasses import dataclass
from enum import Enum, StrEnum
from typing import Annotated, get_type_hints

from core.chat.card import Option, Picks
from core.chat.message import Member

DEFAULT_THRESHOLD = 7.0


class Mode(StrEnum):
    # Cases are recorded, and no card is sent.
    SHADOW = "shadow"
    REVIEW = "review"
    # As review, and the author also gets the suggestion privately.
    NUDGE = "nudge"


class Sensitivity(StrEnum):
    """What a reason leads to."""

    CARD = "card"
    # A case, with a line in its channel's hourly digest and no card of its own.
    DIGEST = "digest"
    OFF = "off"


@dataclass(frozen=True)
class People:
    """Members, named one by one or through their roles or user groups."""

    member_ids: frozenset[str] = frozenset()
    group_ids: frozenset[str] = frozenset()

    def __bool__(self) -> bool:
        return bool(self.member_ids or self.group_ids)

    def __contains__(self, member: Member) -> bool:
        return member.id in self.member_ids or not self.group_ids.isdisjoint(member.group_ids)


class Page(StrEnum):
    """A form in `/polquad settings`. It holds five fields at most."""

    FLAGGING = "Flagging"
    MODERATORS = "Moderators"
    EXEMPT = "Exempt"
    REPORT_TIME = "Weekly report"
    LIMITS = "Limits and retention"
    THREATS = "Threats and incidents"
    ACTIONS = "Actions and history"
    RULES = "Our own rules"
    REASONS = "Sensitivity"


class Takes(Enum):
    """The kinds of setting that need no limits or options. A value is its name in the reference."""

    # A preset or a number, in two fields.
    THRESHOLD = "0 to 14"
    TIME_ZONE = "A zone or its city"
    PHRASES = "Phrases"
    WEB_ADDRESS = "A link"
    SHORT_TEXT = "A sentence or two"
    CHANNEL = "A channel"


@dataclass(frozen=True)
class WholeNumber:
    least: int
    most: int


@dataclass(frozen=True)
class OneOf:
    options: Mapping[object, Option]


@dataclass(frozen=True)
class Setting:
    label: str
    # None for a setting that only a channel has.
    page: Page | None
    kind: Takes | WholeNumber | OneOf | Picks
    hint: str = ""
    per_channel: bool = False
    # The name of its field in a form, where that is not its own.
    asked_as: str = ""


_MODES = OneOf(
    {
        Mode.SHADOW: Option("shadow", "Shadow", "Record cases, and show nobody a card"),
        Mode.REVIEW: Option("review", "Review", "Moderators get a card for each case"),
        Mode.NUDGE: Option(
            "nudge", "Nudge", "As review, and the author gets the suggestion privately"
        ),
    }
)
_HIDDEN = OneOf({False: Option("shown", "Shown"), True: Option("hidden", "Hidden")})
_SWITCH = OneOf({True: Option("on", "On"), False: Option("off", "Off")})
_SENSITIVITIES = {
    Sensitivity.CARD: Option("card", "Card"),
    Sensitivity.DIGEST: Option("digest", "Digest only", "One card an hour lists them all"),
    Sensitivity.OFF: Option("off", "Off"),
}
_WEEKDAYS = OneOf({n: Option(day.lower(), day) for n, day in enumerate(calendar.day_name)})
_HOURS = OneOf({hour: Option(str(hour), f"{hour:02}:00") for hour in range(24)})
_MODERATORS = "Admins always are. With nobody named, so is everyone in the review channel."
_EXEMPT = "Their posts are never scored or flagged."


def _sensitivity(label: str, hint: str = "", *, but: Sensitivity | None = None) -> Setting:
    options = OneOf({each: option for each, option in _SENSITIVITIES.items() if each is not but})
    return Setting(label, Page.REASONS, options, hint, per_channel=True)


@dataclass(frozen=True)
class Policy:
    threshold: Annotated[
        float,
        Setting(
            "Threshold",
            Page.FLAGGING,
            Takes.THRESHOLD,
            "A political post above it is flagged, whichever side it takes.",
            per_channel=True,
        ),
    ] = DEFAULT_THRESHOLD
    mode: Annotated[Mode, Setting("Mode", Page.FLAGGING, _MODES, per_channel=True)] = Mode.REVIEW
    hide_positions: Annotated[
        bool,
        Setting(
            "Quadrant and coordinates",
            Page.FLAGGING,
            _HIDDEN,
            "Applies wherever an author can be identified. The heat is still shown.",
            asked_as="positions",
        ),
    ] = False
    positions_on_cards: Annotated[
        bool,
        Setting(
            "Quadrant on a member's card",
            Page.FLAGGING,
            _SWITCH,
            "Puts a label such as Authoritarian Right beside a named member's post.",
        ),
    ] = False

    # Each is named `flags_` and its reason. A reason with no field here always gets its card.
    flags_partisan: Annotated[
        Sensitivity,
        _sensitivity("Partisan posts", "The threshold says which these are.", but=Sensitivity.OFF),
    ] = Sensitivity.CARD
    flags_attack: Annotated[
        Sensitivity,
        _sensitivity("Attacks on a member", "On digest only, a pile-on is still an incident."),
    ] = Sensitivity.CARD
    flags_smear: Annotated[
        Sensitivity,
        _sensitivity("Smears of a social group", "When off, one is flagged only by its heat."),
    ] = Sensitivity.CARD
    flags_doxxing: Annotated[Sensitivity, _sensitivity("Private details")] = Sensitivity.CARD
    flags_at_risk: Annotated[
        Sensitivity,
        _sensitivity("Members at risk of harming themselves", but=Sensitivity.DIGEST),
    ] = Sensitivity.CARD

    moderator_members: Annotated[
        frozenset[str],
        Setting("Members", Page.MODERATORS, Picks.MEMBERS, _MODERATORS, asked_as="members"),
    ] = frozenset()
    moderator_groups: Annotated[
        frozenset[str],
        Setting("Groups", Page.MODERATORS, Picks.GROUPS, _MODERATORS, asked_as="groups"),
    ] = frozenset()
    exempt_members: Annotated[
        frozenset[str], Setting("Members", Page.EXEMPT, Picks.MEMBERS, _EXEMPT, asked_as="members")
    ] = frozenset()
    exempt_groups: Annotated[
        frozenset[str], Setting("Groups", Page.EXEMPT, Picks.GROUPS, _EXEMPT, asked_as="groups")
    ] = frozenset()

    report_weekday: Annotated[int, Setting("Day", Page.REPORT_TIME, _WEEKDAYS, asked_as="day")] = 0
    report_hour: Annotated[int, Setting("Hour", Page.REPORT_TIME, _HOURS, asked_as="hour")] = 9
    time_zone: Annotated[
        str,
        Setting(
            "Time zone",
            Page.REPORT_TIME,
            Takes.TIME_ZONE,
            "Such as Europe/Berlin, America/New_York or UTC.",
        ),
    ] = "UTC"

    cards_per_hour: Annotated[
        int,
        Setting(
            "Cards per channel and hour",
            Page.LIMITS,
            WholeNumber(1, 1000),
            "Further cases go into one digest.",
            per_channel=True,
        ),
    ] = 10
    lapse_hours: Annotated[
        int, Setting("Hours until an undecided case lapses", Page.LIMITS, WholeNumber(1, 720))
    ] = 72
    nudge_cooldown_minutes: Annotated[
        int, Setting("Minutes between nudges to one member", Page.LIMITS, WholeNumber(1, 10_080))
    ] = 60
    retention_days: Annotated[
        int,
        Setting(
            "Days to keep a case's text",
            Page.LIMITS,
            WholeNumber(1, 365),
            "Shortening this removes older text for good.",
        ),
    ] = 30

    threat_groups: Annotated[
        frozenset[str],
        Setting("Who is pinged", Page.THREATS, Picks.GROUPS, "For a threat, or a member at risk."),
    ] = frozenset()
    ping_cooldown_minutes: Annotated[
        int, Setting("Minutes for at most three pings", Page.THREATS, WholeNumber(1, 1440))
    ] = 10
    threats_in_shadow: Annotated[
        bool, Setting("Urgent cards in shadow mode", Page.THREATS, _SWITCH)
    ] = True
    incident_posts: Annotated[
        int,
        Setting(
            "Flags that make an incident",
            Page.THREATS,
            WholeNumber(2, 1000),
            "By two members or more, in 15 minutes.",
        ),
    ] = 3
    automatic_slow_mode: Annotated[
        bool,
        Setting(
            "Slow mode by itself in an incident",
            Page.THREATS,
            _SWITCH,
            "Discord only. It binds everyone, is announced, and ends after 15 minutes.",
        ),
    ] = False

    actions: Annotated[
        bool,
        Setting(
            "Warn, delete, time out, ban, slow mode",
            Page.ACTIONS,
            _SWITCH,
            "Each is a moderator's click, and only where they could do it by hand.",
        ),
    ] = False
    history: Annotated[
        bool,
        Setting(
            "Members' history",
            Page.ACTIONS,
            _SWITCH,
            "Shows an author's confirmed cases and actions. Off by default on Slack.",
        ),
    ] = True
    posting: Annotated[
        bool,
        Setting(
            "Post, in /neutralize",
            Page.ACTIONS,
            _SWITCH,
            "Lets a member have the bot post their rewrite.",
        ),
    ] = True

    allowed_phrases: Annotated[
        tuple[str, ...],
        Setting(
            "Phrases to allow",
            Page.RULES,
            Takes.PHRASES,
            "One to a line. A post is scored without them.",
        ),
    ] = ()
    watched_phrases: Annotated[
        tuple[str, ...],
        Setting(
            "Phrases to watch",
            Page.RULES,
            Takes.PHRASES,
            "One to a line. A post that has one becomes a case, whatever its score.",
        ),
    ] = ()
    rules_link: Annotated[
        str,
        Setting("Link to the rules", Page.RULES, Takes.WEB_ADDRESS, "Every warning carries it."),
    ] = ""
    appeal_route: Annotated[
        str,
        Setting(
            "How to appeal a ban",
            Page.RULES,
            Takes.SHORT_TEXT,
            "Told to a member before a ban. An email address or a form that works from outside.",
        ),
    ] = ""
    helpline_link: Annotated[
        str,
        Setting(
            "Helpline directory",
            Page.RULES,
            Takes.WEB_ADDRESS,
            "Linked on the card of a member who may be at risk.",
        ),
    ] = "https://findahelpline.com"
    politics_channel: Annotated[
        str,
        Setting(
            "No politics here: point members to",
            None,
            Takes.CHANNEL,
            "Whoever posts politics here is privately pointed there. Empty allows politics.",
            per_channel=True,
        ),
    ] = ""

    @property
    def hides_positions_on_cards(self) -> bool:
        return self.hide_positions or not self.positions_on_cards

    @property
    def moderators(self) -> People:
        return People(self.moderator_members, self.moderator_groups)

    @property
    def exempt(self) -> People:
        return People(self.exempt_members, self.exempt_groups)


SETTINGS: dict[str, Setting] = {
    name: hint.__metadata__[0] for name, hint in get_type_hints(Policy, include_extras=True).items()
}


def default_policy(platform: str, threshold: float) -> Policy:
    """At work, a colleague's politics and record are nobody's business, so Slack hides them."""
    is_at_work = platform == "slack"
    return Policy(threshold=threshold, hide_positions=is_at_work, history=not is_at_work)
