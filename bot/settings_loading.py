"""Reads the settings from flags, the environment, `.env` and `polquad.toml`, in that order."""

import io
import os
import tomllib
from collections.abc import Callable
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from dotenv import load_dotenv
from pydantic import ValidationError

from bot.settings import Settings, variable_name
from core.errors import InputError

ENV_FILE = Path(".env")
TOML_FILE = Path("polquad.toml")
_SETTING_OF = {variable_name(name): name for name in Settings.model_fields}


@dataclass(frozen=True)
class Fault:
    # None when a whole file could not be read.
    setting: str | None
    problem: str


def load_settings(**flags: object) -> Settings:
    """Read every source. A flag that is None was not given."""
    settings, faults = load_valid_settings(**flags)
    if faults:
        raise InputError(faults[0].problem)
    return settings


def load_valid_settings(**flags: object) -> tuple[Settings, list[Fault]]:
    """The settings without the bad values, and what is wrong with each of those."""
    faults: list[Fault] = []
    environment = _read_or_note(_read_environment, faults)
    given = {name: value for name, value in flags.items() if value is not None}
    values = _read_or_note(read_toml, faults) | environment | given
    while True:
        try:
            return Settings.model_validate(values), faults
        except ValidationError as error:
            name = str(error.errors()[0]["loc"][0])
            if name in given:
                source = "--" + name.replace("_", "-")
            else:
                source = variable_name(name) if name in environment else f"{name} in {TOML_FILE}"
            faults.append(Fault(name, f"{source}: {_reason(error)}."))
            del values[name]


def unknown_variables() -> dict[str, str | None]:
    """Those of the environment that look like ours, each with the one that may be meant."""
    return {
        name: next(iter(get_close_matches(name.upper(), _SETTING_OF, cutoff=0.75)), None)
        for name in sorted(os.environ)
        if name.upper().startswith("POLQUAD_") and name.upper() not in _SETTING_OF
    }


def check_setting(name: str, value: object) -> None:
    try:
        Settings.model_validate({name: value})
    except ValidationError as error:
        raise InputError(f"{variable_name(name)}: {_reason(error)}.") from None


def _reason(error: ValidationError) -> str:
    return error.errors()[0]["msg"].removeprefix("Value error, ").removeprefix("Input ")


def _read_or_note(read: Callable[[], dict[str, Any]], faults: list[Fault]) -> dict[str, Any]:
    try:
        return read()
    except InputError as error:
        faults.append(Fault(None, str(error)))
        return {}


def _read_environment() -> dict[str, Any]:
    # It is also a usual name for a virtual environment's folder.
    if not ENV_FILE.is_dir():
        # Into the environment itself, because that is where litellm looks for provider keys.
        load_dotenv(stream=opened(ENV_FILE), override=False)
    variables = {name.upper(): value for name, value in os.environ.items() if value}
    return {setting: variables[name] for name, setting in _SETTING_OF.items() if name in variables}


def read_toml() -> dict[str, Any]:
    try:
        values = tomllib.loads(opened(TOML_FILE).read())
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{TOML_FILE} is not valid TOML: {error}.") from None
    if unknown := values.keys() - Settings.model_fields.keys():
        raise InputError(f"{min(unknown)} in {TOML_FILE}: there is no such setting.")
    return values


def opened(file: Path) -> io.StringIO:
    """A file of settings, or nothing if there is none."""
    try:
        text = file.read_text(encoding="utf-8-sig")
    except FileNotFoundError:
        return io.StringIO()
    except (OSError, UnicodeError):
        raise InputError(f"{file} cannot be read as UTF-8 text.") from None
    # UTF-16 without a byte-order mark is valid UTF-8.
    if "\0" in text:
        raise InputError(f"{file} cannot be read as UTF-8 text.")
    return io.StringIO(text)
