"""Reads times as programs and spreadsheets write them."""

import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from dateutil import parser

from adapters.exports.values import as_text

# As seconds these are 1973 and 5138: a smaller number is no date, and a larger is milliseconds.
_MIN_EPOCH, _MAX_EPOCH = 1e8, 1e11
# A spreadsheet counts days. These are the years 2000 and 2100.
_DAY_ZERO, _MIN_DAYS, _MAX_DAYS = datetime(1899, 12, 30, tzinfo=UTC), 36526, 73051
_YEAR_LAST = re.compile(r"(\d\d?)([./-])(\d\d?)\2(\d{4}|\d\d)\b(.*)")
_YEAR = re.compile(r"\b(19|20)\d\d\b")
_MONTH_NAME = re.compile(r"\b(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)", re.IGNORECASE)
_LONGEST = 60


@dataclass(frozen=True)
class EitherOrder:
    """Both readings of a date such as 01/02/2024. The rest of the file says which is meant."""

    day_first: datetime | None
    month_first: datetime | None

    def read(self, day_first: bool | None) -> datetime | None:
        if day_first is None:
            return self.day_first if self.day_first == self.month_first else None
        return self.day_first if day_first else self.month_first


def as_time(value: object) -> datetime | EitherOrder | None:
    text = as_text(value).strip()
    if not text or len(text) > _LONGEST:
        return None
    with suppress(ValueError, OverflowError, OSError):
        if (number := float(text)) >= _MIN_EPOCH:
            return datetime.fromtimestamp(number / 1000 if number > _MAX_EPOCH else number, UTC)
        if _MIN_DAYS <= number < _MAX_DAYS:
            return _DAY_ZERO + timedelta(seconds=round(number * 86400))
    with suppress(ValueError, OverflowError):
        return _in_utc(datetime.fromisoformat(text.removesuffix(" UTC").replace("/", "-")))
    if date := _YEAR_LAST.fullmatch(text):
        first, separator, second, year, clock = date.groups()
        year = year if len(year) == 4 else f"20{year}"
        day_first = _parse(f"{year}-{second}-{first}{clock}") if int(second) <= 12 else None
        if separator == ".":  # Nobody writes the month first with dots.
            return day_first
        month_first = _parse(f"{year}-{first}-{second}{clock}") if int(first) <= 12 else None
        return EitherOrder(day_first, month_first) if day_first or month_first else None
    return _parse(text) if _YEAR.search(text) and _MONTH_NAME.search(text) else None


def _parse(text: str) -> datetime | None:
    with suppress(ValueError, ArithmeticError):
        # A zone's abbreviation is taken as UTC, since many have several meanings.
        time = parser.parse(text, default=_DAY_ZERO.replace(day=1), tzinfos=_offset)
        return _in_utc(time)
    return None


def _offset(_name: str, seconds: int | None) -> int:
    return seconds or 0


def _in_utc(time: datetime) -> datetime:
    return time.astimezone(UTC) if time.tzinfo else time.replace(tzinfo=UTC)
