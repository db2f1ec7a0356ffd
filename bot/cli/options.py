"""Arguments and flags that several commands share. A flag left out defers to the settings."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from core.chat.message import MAX_MESSAGE_CHARACTERS
from core.errors import InputError

Text = Annotated[str, typer.Argument(metavar="TEXT", help="The text, or - for standard input.")]
Json = Annotated[bool, typer.Option("--json", help="Write only JSON to standard output.")]
Home = Annotated[Path | None, typer.Option(metavar="FOLDER", help="The data folder.")]
Model = Annotated[str | None, typer.Option(metavar="NAME", help="local, or a litellm model name.")]
Threshold = Annotated[
    float | None, typer.Option(metavar="N", help="Flag posts above this magnitude (default 7).")
]


def read_text(argument: str) -> str:
    try:
        text = _read_standard_input() if argument == "-" else argument
        # Bytes of an argument that were not UTF-8 arrive as lone surrogates.
        text.encode()
    except UnicodeError:
        raise InputError("The text is not valid UTF-8.") from None
    if len(text) > MAX_MESSAGE_CHARACTERS:
        raise _too_long()
    if not text.strip():
        raise InputError("The text is empty.")
    return text.strip()


def _read_standard_input() -> str:
    most_bytes = 4 * MAX_MESSAGE_CHARACTERS
    content = sys.stdin.buffer.read(most_bytes + 1) if sys.stdin else b""
    if len(content) > most_bytes:
        raise _too_long()
    return content.decode("utf-8-sig")


def _too_long() -> InputError:
    return InputError(f"The text is over {MAX_MESSAGE_CHARACTERS:,} characters. Scan it as a file.")
