"""Reads and changes `.env`, leaving its other lines as they are."""

import io
import os
import re
import tempfile
from collections.abc import Mapping
from pathlib import Path

from dotenv import dotenv_values
from dotenv.parser import parse_stream

from core.errors import InputError

# `docker run --env-file` would take quotes as part of the value.
_NEEDS_NO_QUOTES = re.compile(r"[\w./:@+=,%?&~-]*")


def read_values(path: Path) -> dict[str, str]:
    values = dotenv_values(stream=io.StringIO(_read(path)))
    return {name: value for name, value in values.items() if value}


def can_hold(value: str) -> bool:
    read_back = dotenv_values(stream=io.StringIO(_line("NAME", value)))
    return value.isprintable() and read_back == {"NAME": value}


def update(path: Path, values: Mapping[str, str]) -> None:
    """Set these in one rename, so that the file is never half written or open to others."""
    lines, new = [], dict(values)
    for binding in parse_stream(io.StringIO(_read(path))):
        text = binding.original.string
        if binding.key and binding.key in values:
            new.pop(binding.key, None)
            blank_lines = text[: len(text) - len(text.lstrip())]
            text = blank_lines + _line(binding.key, values[binding.key])
        lines.append(text)
    if lines and not lines[-1].endswith("\n"):
        lines.append("\n")
    lines += [_line(name, value) for name, value in new.items()]
    try:
        _replace(path.resolve(), "".join(lines))
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}. It is unchanged.") from None


def _read(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8-sig")
    except FileNotFoundError:
        return ""
    except (OSError, UnicodeError):
        raise InputError(f"{path} cannot be read as UTF-8 text.") from None


def _line(name: str, value: str) -> str:
    return f"{name}={value}\n" if _NEEDS_NO_QUOTES.fullmatch(value) else f"{name}='{value}'\n"


def _replace(path: Path, content: str) -> None:
    descriptor, name = tempfile.mkstemp(dir=path.parent, prefix=f"{path.name}.")  # Mode 0600.
    try:
        with os.fdopen(descriptor, "w", encoding="utf-8") as file:
            file.write(content)
            file.flush()
            os.fsync(descriptor)
        Path(name).replace(path)
    finally:
        Path(name).unlink(missing_ok=True)
