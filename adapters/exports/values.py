"""Reads loosely typed values. Odd metadata is left out: it never costs a message."""

import re
from collections.abc import Mapping
from decimal import Decimal

_RESPELT_NUMBER = re.compile(r"\d+\.0|\d(?:\.\d+)?E\+\d\d?")


def as_text(value: object) -> str:
    return str(value) if isinstance(value, str | int | Decimal) else ""


def as_id(value: object) -> str:
    """pandas writes 101 as 101.0, and a spreadsheet as 1.01E+02, or rounded if it is long."""
    text = as_text(value).strip()
    if _RESPELT_NUMBER.fullmatch(text) and not is_rounded(text):
        text = f"{Decimal(text):f}".removesuffix(".0")
    return "".join(str(int(digit)) for digit in text) if text.isdecimal() else text


def is_rounded(number: str) -> bool:
    """Whether its last digits are lost, as in 1.23457E+18."""
    return bool(_RESPELT_NUMBER.fullmatch(number)) and int(Decimal(number).as_tuple().exponent) > 0


def as_object(value: object) -> Mapping[str, object]:
    return value if isinstance(value, dict) else {}


def as_list(value: object) -> list[object]:
    return value if isinstance(value, list) else []


def as_flag(value: object) -> bool:
    return as_text(value).strip().lower() in ("true", "yes", "y", "1")


def as_name(value: object) -> str:
    """Name a member or channel that is given as text or as an object."""
    named = as_object(value)
    names = (named.get(key) for key in ("nickname", "display_name", "name", "username", "id"))
    return as_text(next(filter(None, names), value))
