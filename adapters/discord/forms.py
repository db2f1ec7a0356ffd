"""A form as a modal, and a submitted modal as answers."""

from collections.abc import Mapping
from typing import Any

import discord
from discord import ui

from adapters.discord.text import cut, label, one_line, sendable
from core.chat.card import Answers, Choice, Field, Form, Picker, Picks, TextInput

_LABEL_LIMIT = 45
_DETAIL_LIMIT = 100
_INPUT_LIMIT = 4000
_MAX_FIELDS = 5
_MAX_VALUES = 25

_TEXT_CHANNELS = [discord.ChannelType.text, discord.ChannelType.news]
_CHANNEL_TYPES = {
    Picks.TEXT_CHANNELS: _TEXT_CHANNELS,
    Picks.CHANNELS: [
        *_TEXT_CHANNELS,
        *(discord.ChannelType.forum, discord.ChannelType.media),
        *(discord.ChannelType.voice, discord.ChannelType.stage_voice),
    ],
}


def render_form(form: Form) -> ui.Modal:
    """Discord words the submit button itself, so `submit_label` is not shown."""
    modal = ui.Modal(custom_id=form.id, title=label(form.title, _LABEL_LIMIT))
    for field in form.fields[:_MAX_FIELDS]:
        modal.add_item(
            ui.Label(
                text=label(field.label, _LABEL_LIMIT),
                description=_detail(field.hint),
                component=_control(field),
            )
        )
    # discord.py keeps every live modal in memory. Answers are routed by id, so none is needed.
    modal.stop()
    return modal


def read_answers(submission: Mapping[str, Any]) -> Answers:
    values = {}
    for control in (labelled["component"] for labelled in submission["components"]):
        given = control.get("values") or [control.get("value")]
        values[control["custom_id"]] = tuple(str(value) for value in given if value)
    return Answers(values)


def _control(field: Field) -> ui.Item[ui.Modal]:
    if isinstance(field, Picker):
        return _picker(field)
    return _choice(field) if isinstance(field, Choice) else _text_input(field)


def _picker(picker: Picker) -> ui.Item[ui.Modal]:
    most = _MAX_VALUES if picker.many else 1
    initial = list(dict.fromkeys(picker.initial))[:most]
    settings: dict[str, Any] = {
        "custom_id": picker.name,
        "required": picker.required,
        "min_values": int(picker.required),
        "max_values": most,
        "default_values": [discord.Object(value) for value in initial],
    }
    if picker.picks is Picks.MEMBERS:
        return ui.UserSelect(**settings)
    if picker.picks is Picks.GROUPS:
        return ui.RoleSelect(**settings)
    return ui.ChannelSelect(channel_types=_CHANNEL_TYPES[picker.picks], **settings)


def _choice(choice: Choice) -> ui.Item[ui.Modal]:
    return ui.Select(
        custom_id=choice.name,
        required=choice.required,
        min_values=int(choice.required),
        options=[
            discord.SelectOption(
                value=option.value,
                label=label(option.label, _DETAIL_LIMIT),
                description=_detail(option.description),
                default=option.value == choice.initial,
            )
            for option in choice.options[:_MAX_VALUES]
        ],
    )


def _text_input(field: TextInput) -> ui.Item[ui.Modal]:
    initial = sendable(field.initial) if field.multiline else one_line(field.initial)
    return ui.TextInput(
        custom_id=field.name,
        required=field.required,
        style=discord.TextStyle.paragraph if field.multiline else discord.TextStyle.short,
        default="".join(cut(initial, _INPUT_LIMIT)) or None,
    )


def _detail(text: str | None) -> str | None:
    return label(text, _DETAIL_LIMIT) if text else None
