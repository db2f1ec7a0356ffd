"""The forms for the community's own settings: flagging, limits and the report's time."""

from collections.abc import Mapping

from bot.chat.context import Context
from bot.chat.controls import control_id
from bot.chat.settings import fields, overview, thresholds, time_zones, wording
from bot.chat.settings.actions import Action
from bot.chat.settings.fields import WholeNumber
from core.card import Answers, Choice, Form, Option, TextInput
from core.policy import Policy
from storage import choices, communities

_LIMITS = (
    fields.CARDS_PER_HOUR,
    WholeNumber("lapse_hours", wording.LAPSE, 1, 720),
    WholeNumber("nudge_cooldown_minutes", wording.COOLDOWN, 1, 10_080),
    WholeNumber("retention_days", wording.RETENTION, 1, 365, wording.RETENTION_HINT),
)
_WEEKDAYS = {name.lower(): number for number, name in enumerate(wording.WEEKDAYS)}
_HOURS = {str(hour): hour for hour in range(24)}


async def open_flagging(context: Context, _: str) -> None:
    policy = await context.policy()
    own = await context.database.read(communities.find, context.community)
    default = wording.OPERATORS_DEFAULT.format(value=f"{context.settings.threshold:g}")
    positions = Choice(
        "positions",
        wording.POSITIONS,
        (Option("shown", wording.SHOWN), Option("hidden", wording.HIDDEN)),
        initial="hidden" if policy.hide_positions else "shown",
        hint=wording.POSITIONS_HINT,
    )
    threshold = thresholds.fields(own.threshold if own else None, default)
    controls = (*threshold, fields.mode_field(policy.mode), positions)
    await _open(context, Form(control_id(Action.FLAGGING), wording.FLAGGING, controls))


async def save_flagging(context: Context, _: str, answers: Answers) -> None:
    hides = fields.chosen(answers, "positions", wording.POSITIONS, {"shown": False, "hidden": True})
    values = {"mode": fields.read_mode(answers), "hide_positions": hides}
    changed = _changed(await context.policy(), values)
    await save(context, {"threshold": thresholds.read(answers), **changed})


async def open_limits(context: Context, _: str) -> None:
    own = await context.database.read(communities.find, context.community)
    controls = tuple(
        limit.field(getattr(own, limit.name, None), getattr(Policy(), limit.name))
        for limit in _LIMITS
    )
    await _open(context, Form(control_id(Action.LIMITS), wording.LIMITS, controls))


async def save_limits(context: Context, _: str, answers: Answers) -> None:
    await save(context, {limit.name: limit.read(answers) for limit in _LIMITS})


async def open_report_time(context: Context, _: str) -> None:
    policy = await context.policy()
    days = tuple(Option(name, name.title()) for name in _WEEKDAYS)
    hours = tuple(Option(value, f"{hour:02}:00") for value, hour in _HOURS.items())
    controls = (
        Choice("day", wording.DAY, days, initial=days[policy.report_weekday].value),
        Choice("hour", wording.HOUR, hours, initial=str(policy.report_hour)),
        TextInput("time_zone", wording.TIME_ZONE, policy.time_zone, hint=wording.TIME_ZONE_HINT),
    )
    await _open(context, Form(control_id(Action.REPORT_TIME), wording.REPORT_TIME, controls))


async def save_report_time(context: Context, _: str, answers: Answers) -> None:
    values = {
        "report_weekday": fields.chosen(answers, "day", wording.DAY, _WEEKDAYS),
        "report_hour": fields.chosen(answers, "hour", wording.HOUR, _HOURS),
        "time_zone": await time_zones.read(answers.one("time_zone") or ""),
    }
    await save(context, _changed(await context.policy(), values))


async def save(context: Context, values: Mapping[str, object]) -> None:
    await context.database.write(choices.change, context.community, values, actor=context.member)
    await overview.show(context, title=wording.SAVED)


def _changed(policy: Policy, values: Mapping[str, object]) -> dict[str, object]:
    """A default that the form showed and the admin left alone is not a change."""
    return {name: value for name, value in values.items() if value != getattr(policy, name)}


async def _open(context: Context, form: Form) -> None:
    await context.interaction.responder.open(form)
