"""Writes the reference pages that follow from the code. Run it with `make docs`."""

from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import typer
from pydantic.fields import FieldInfo

from bot.app.running import ROUTES
from bot.chat.router import with_help
from bot.chat.routes import NEUTRALIZE, CommandRoute, MessageRoute
from bot.cli import app
from bot.features.settings.fields import shown
from bot.settings import Settings, variable_name
from core.chat.card import Picks
from core.chat.policy import SETTINGS, OneOf, Policy, Setting, Takes, WholeNumber

FOLDER = Path(__file__).parent / "reference"
_MADE_BY = "`make docs` writes this page from the code."
# An option of this many commands is described once.
_SHARED_FROM = 4


def pages() -> dict[Path, str]:
    made = {"commands.md": _commands(), "settings.md": _settings()}
    return {FOLDER / name: "\n\n".join(blocks) + "\n" for name, blocks in made.items()}


def _commands() -> Iterator[str]:
    yield from ("# Commands", _MADE_BY, "## In chat")
    rows = [("Command", "For", "Does"), ("---", "---", "---")]
    for route in with_help(ROUTES):
        who = f"{route.access.name.lower()}s"
        if isinstance(route, CommandRoute):
            spec = route.spec
            name = spec.name if spec.name == NEUTRALIZE else f"polquad {spec.name}"
            argument = f" [{spec.argument.upper()}]" if spec.argument else ""
            does = spec.description
            if spec.argument:
                does += f". {spec.argument.upper()}: {spec.argument_description}"
            rows.append((f"`/{name}{argument}`", who, does))
        elif isinstance(route, MessageRoute):
            rows.append((f"**{route.spec.label}**", who, "In a message's menu"))
    yield "\n".join(f"| {' | '.join(row)} |" for row in rows)
    yield "## On the command line"
    yield "[Output](output.md) has the exit statuses and the JSON fields."
    group: Any = typer.main.get_command(app)
    options = {
        name: [(f"`{_usage(each)}`", each.help or "") for each in command.params]
        for name, command in group.commands.items()
    }
    uses = Counter(option for own in options.values() for option in own)
    shared = [option for option, count in uses.items() if count >= _SHARED_FROM]
    yield "Several commands share these options:"
    yield _list(shared)
    for name, command in group.commands.items():
        taken = [option[0] for option in shared if option in options[name]]
        flags = f" Takes {', '.join(taken)}." if taken else ""
        yield from (f"### polquad {name}", f"{command.help}{flags}")
        if own := [option for option in options[name] if option not in shared]:
            yield _list(own)


def _list(options: Iterable[tuple[str, str]]) -> str:
    return "\n".join(f"- {usage}: {meaning}" for usage, meaning in options)


def _usage(option: Any) -> str:
    names = [name for name in (*option.opts, *option.secondary_opts) if name.startswith("-")]
    value = option.metavar or ("" if names else option.name.upper())
    return f"{', '.join(names)} {value}".strip()


def _settings() -> Iterator[str]:
    yield from ("# Settings", _MADE_BY, "## A community's")
    yield "An admin chooses these with [`/polquad settings`](../admin.md#choose-what-is-flagged)."
    yield "A single channel can override those marked †."
    forms: dict[str, list[tuple[str, str]]] = {}
    for name, each in SETTINGS.items():
        default = shown(name, getattr(Policy(), name), "discord")
        values = _values(each) + f". Default: {default}" * bool(default)
        forms.setdefault(each.page or "One channel", []).append(
            (f"**{each.label}**" + "†" * each.per_channel, f"{values}. {each.hint}".strip())
        )
    for form, settings in forms.items():
        yield from (f"### {form}", _list(settings))
    yield "## The operator's"
    yield "[Operating](../operating.md#change-a-setting) says where these are read from."
    yield "Defaults are in parentheses."
    yield _list(
        (f"`{variable_name(name)}`{_default(field)}", field.description or "")
        for name, field in Settings.model_fields.items()
    )


def _values(setting: Setting) -> str:
    match setting.kind:
        case WholeNumber(least, most):
            return f"{least} to {most:,}"
        case OneOf(options):
            first, *others, last = (option.label for option in options.values())
            return f"{first} to {last}" if len(others) > 3 else ", ".join([first, *others, last])
        case Takes() as kind:
            return kind.value
        case Picks.GROUPS:
            return "Roles, or user groups"
    return "Any number"


def _default(field: FieldInfo) -> str:
    value = None if field.default_factory else field.default
    text = ",".join(value) if isinstance(value, tuple) else "" if value is None else str(value)
    return f" (`{text.lower() if isinstance(value, bool) else text}`)" if text else ""


if __name__ == "__main__":
    for file, page in pages().items():
        file.write_text(page, encoding="utf-8")
