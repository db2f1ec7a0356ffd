"""Reads loosely typed values. Odd metadata is left out: it never costs a message."""

from collections.abc import Mapping
from contextlib import suppress
from datetime import UTC, datetime
from decimal import Decimal

# As seconds these are 1973 and 5138: a smaller number is no date, and a larger is milliseconds.
_MIN_EPOCH, _MAX_EPOCH = 1e8, 1e11


def as_text(value: object) -> str:
    return str(value) if isinstance(value, str | int | Decimal) else ""


def as_object(value: object) -> Mapping[str, object]:
    return value if isinstance(value, dict) else {}


def as_flag(value: object) -> bool:
    return as_text(value).strip().lower() in ("true", "yes", "y", "1")


def as_name(value: object) -> str:
    """Name a member or channel that is given as text or as an object."""
    named = as_object(value)
    names = (named.get(key) for key in ("nickname", "display_name", "name", "username", "id"))
    return as_text(next(filter(None, names), value))


def as_time(value: object) -> datetime | None:
    """Read ISO 8601 or Unix time. A date such as 01/02/2024 is not guessed at."""
    text = as_text(value).strip()
    with suppress(ValueError, OverflowError, OSError):
        if (number := float(text)) >= _MIN_EPOCH:
            return datetime.fromtimestamp(number / 1000 if number > _MAX_EPOCH else number, UTC)
    with suppress(ValueError, OverflowError):
        time = datetime.fromisoformat(text.removesuffix(" UTC").replace("/", "-"))
        return time.astimezone(UTC) if time.tzinfo else time.replace(tzinfo=UTC)
    return None
