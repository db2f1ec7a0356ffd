"""The time, as everything that is stored or shown takes it."""

from datetime import UTC, datetime


def now() -> datetime:
    return datetime.now(UTC)
