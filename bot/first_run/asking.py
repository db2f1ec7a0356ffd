"""Asks one question, at a terminal or on a pipe, until the answer is acceptable."""

import sys
from collections.abc import Callable
from getpass import getpass

from bot.first_run.env_file import can_hold
from core.errors import InputError

# Raises `InputError` with what is wrong.
Check = Callable[[str], object]


def say(line: str = "") -> None:
    print(line, file=sys.stderr, flush=True)


def ask(
    question: str,
    *,
    current: str = "",
    secret: bool = False,
    if_empty: str | None = "skip",
    check: Check = str,
) -> str:
    """Enter keeps `current`. Without one it gives "", unless `if_empty` is None."""
    if current:
        question += " [Enter to keep the present one]" if secret else f" [{current}]"
    elif if_empty:
        question += f" [Enter to {if_empty}]"
    while True:
        typed = _read(f"{question}: ", secret=secret).strip()
        try:
            if not can_hold(typed):
                raise InputError("That has characters that .env cannot hold.")
            if answer := typed or current:
                check(answer)
            elif if_empty is None:
                raise InputError("This one is needed.")
        except InputError as error:
            say(f"  {error}")
        else:
            return answer


def confirm(question: str) -> bool:
    def yes_or_no(answer: str) -> None:
        if answer.lower() not in ("y", "yes", "n", "no"):
            raise InputError("Answer yes or no.")

    return ask(question, current="yes", check=yes_or_no).lower().startswith("y")


def _read(prompt: str, *, secret: bool) -> str:
    if not sys.stdin:
        raise EOFError
    at_terminal = sys.stdin.isatty()
    if secret and at_terminal:
        return getpass(prompt)
    print(prompt, end="", file=sys.stderr, flush=True)
    if not (line := sys.stdin.buffer.readline()):
        raise EOFError
    if not at_terminal:
        say()
    return line.decode("utf-8-sig", errors="surrogateescape")
