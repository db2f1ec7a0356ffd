"""Reads loosely typed values. Odd metadata is left out: it never costs a message."""

from collections.abc import Mapping
from decimal import Decimal


def as_text(value: object) -> str:
    return str(value) if isinstance(value, str | int | Decimal) else ""


def as_id(value: object) -> str:
    # pandas writes the whole numbers of a column with gaps as 12.0.
    text = as_text(value).strip()
    return text.removesuffix(".0") if text.removesuffix(".0").isdigit() else text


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
