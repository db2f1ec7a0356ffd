"""`/polquad settings`: everything on one card, with a button for each form."""

from bot.chat.context import Context
from bot.chat.controls import control_id
from bot.chat.settings import thresholds, wording
from bot.chat.settings.actions import Action
from bot.chat.settings.channel_links import channel_notes, channel_summary
from bot.settings import LOCAL_MODEL
from core.card import Button, Card, Facts, Section, paragraph
from core.compass import AXIS_LIMIT
from core.policy import People, Policy
from storage import communities
from storage.tables import ChannelSettings

_BUTTONS = (
    Button(control_id(Action.FLAGGING), wording.FLAGGING),
    Button(control_id(Action.SETUP), wording.CHANNELS),
    Button(control_id(Action.PICK_CHANNEL), wording.ONE_CHANNEL),
    Button(control_id(Action.PEOPLE, "moderator"), wording.MODERATORS),
    Button(control_id(Action.PEOPLE, "exempt"), wording.EXEMPT),
    Button(control_id(Action.REPORT_TIME), wording.REPORT_TIME),
    Button(control_id(Action.LIMITS), wording.LIMITS),
)
BACK = Button(control_id(Action.OVERVIEW), wording.ALL_SETTINGS)


async def show(context: Context, _: str = "", *, title: str = wording.SETTINGS_TITLE) -> None:
    policy = await context.policy()
    review = await context.database.read(communities.review_channel, context.community)
    rows = await context.database.read(communities.channels, context.community)
    sections: list[Section] = [
        *channel_summary(review, [row.channel_id for row in rows if row.watched]),
        _facts(policy, wording.GROUP[context.community.platform]),
        *reach_warning(context, policy.threshold),
    ]
    if overrides := [(row.channel_id, f": {own}") for row in rows if (own := _own_settings(row))]:
        sections.append(channel_notes(overrides, wording.OVERRIDES))
    buttons = _BUTTONS if context.member.is_admin else ()
    await context.reply(Card(title, tuple(sections), wording.SETTINGS_FOOTER, buttons))


def reach_warning(context: Context, threshold: float) -> tuple[Section, ...]:
    if context.settings.model == LOCAL_MODEL and threshold >= AXIS_LIMIT:
        return (paragraph(wording.OUT_OF_REACH.format(value=threshold)),)
    return ()


def _facts(policy: Policy, group: str) -> Facts:
    moderators = wording.NAMED_MODERATORS.format(people=_people(policy.moderators, group))
    report = wording.REPORT_AT.format(
        day=wording.WEEKDAYS[policy.report_weekday], hour=policy.report_hour, zone=policy.time_zone
    )
    return Facts(
        (
            (wording.THRESHOLD, thresholds.describe(policy.threshold)),
            (wording.MODE, policy.mode.title()),
            (wording.POSITIONS, wording.HIDDEN if policy.hide_positions else wording.SHOWN),
            (wording.MODERATORS, moderators if policy.moderators else wording.DEFAULT_MODERATORS),
            (wording.EXEMPT, _people(policy.exempt, group) or wording.NOBODY),
            (wording.REPORT_TIME, report),
            (wording.CARDS_PER_HOUR, str(policy.cards_per_hour)),
            (wording.LAPSE, str(policy.lapse_hours)),
            (wording.COOLDOWN, str(policy.nudge_cooldown_minutes)),
            (wording.RETENTION, str(policy.retention_days)),
        )
    )


def _people(people: People, group: str) -> str:
    counts = ((len(people.member_ids), "member"), (len(people.group_ids), group))
    return " and ".join(wording.counted(count, noun) for count, noun in counts if count)


def _own_settings(row: ChannelSettings) -> str:
    parts = (
        row.threshold is not None and f"threshold {thresholds.describe(row.threshold)}",
        row.mode and f"{row.mode} mode",
        row.cards_per_hour and f"{wording.counted(row.cards_per_hour, 'card')} an hour",
    )
    return ", ".join(part for part in parts if part)
