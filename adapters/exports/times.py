"""Reads times as programs and spreadsheets write them."""

import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from dateutil import parser

from adapters.exports.values import as_text

_EARLIEST, _LATEST = datetime(1973, 1, 1, tzinfo=UTC), datetime(2100, 1, 1, tzinfo=UTC)
# A spreadsheet counts days. These are the years 2000 and 2100.
_DAY_ZERO, _MIN_DAYS, _MAX_DAYS = datetime(1899, 12, 30, tzinfo=UTC), 36526, 73051
_YEAR_LAST = re.compile(r"(\d\d?) ?([./-]) ?(\d\d?) ?\2 ?(\d{4}|\d\d)\b(.*)")
_LONGEST = 80
_DEFAULTS = (datetime(2000, 1, 1, tzinfo=UTC), datetime(2004, 3, 3, tzinfo=UTC))
# What dateutil would misread or refuse, and what it means.
_RESPELLINGS = (
    # It takes "GMT+2" in the POSIX sense, as two hours behind.
    (re.compile(r"(?:GMT|UTC) ?(?=[+-]\d)", re.IGNORECASE), " "),
    (re.compile(r"\u2212"), "-"),
    (re.compile(r" ?(?:\([^)]*\)|\[[^]]*\])$"), ""),
    (
        re.compile(r"^(\d{4})[.\u5e74\ub144] ?(\d\d?)[.\u6708\uc6d4] ?(\d\d?)[.\u65e5\uc77c]?"),
        r"\1-\2-\3 ",
    ),
    (re.compile(r" (\d\d?)[.h](\d\d)(?:\.(?=\d\d\b))?"), r" \1:\2:"),
    (re.compile(r":(?!\d)"), ""),
    (re.compile(r"\b([ap])\. ?m\.", re.IGNORECASE), r"\1m"),
    (re.compile(r" [-|@] "), " "),
)
# Hours ahead of UTC. Any other abbreviation has several meanings, and is taken as UTC.
_ZONES = {"EST": -5, "EDT": -4, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7}
_ZONES |= {"CET": 1, "CEST": 2, "EET": 2, "EEST": 3, "JST": 9, "AEST": 10, "AEDT": 11}


@dataclass(frozen=True)
class EitherOrder:
    """Both readings of a date such as 01/02/2024. The rest of the file says which is meant."""

    day_first: datetime | None
    month_first: datetime | None

    def read(self, day_first: bool | None) -> datetime | None:
        if day_first is None:
            return self.day_first if self.day_first == self.month_first else None
        return self.day_first if day_first else self.month_first


# Something was written there, and it is no date in either order.
UNREADABLE = EitherOrder(None, None)


def as_time(value: object) -> datetime | EitherOrder | None:
    """None when there is nothing to read."""
    text = " ".join(as_text(value).split())
    if not text:
        return None
    if len(text) > _LONGEST:
        return UNREADABLE
    if counted := _from_number(text):
        return counted
    with suppress(ValueError, OverflowError):
        # Most files have this form, which is read much faster.
        time = datetime.fromisoformat(text)
        if _EARLIEST < (time := time.replace(tzinfo=time.tzinfo or UTC)) < _LATEST:
            return time.astimezone(UTC)
    for pattern, plain in _RESPELLINGS:
        text = pattern.sub(plain, text).strip()
    if date := _YEAR_LAST.fullmatch(text):
        first, separator, second, year, clock = date.groups()
        year = year if len(year) == 4 else f"20{year}"
        day_first = _parse(f"{year}-{second}-{first}{clock}") if int(second) <= 12 else None
        if separator == ".":  # Nobody writes the month first with dots.
            return day_first or UNREADABLE
        month_first = _parse(f"{year}-{first}-{second}{clock}") if int(first) <= 12 else None
        return EitherOrder(day_first, month_first)
    return _parse(text) or UNREADABLE


def _from_number(text: str) -> datetime | None:
    """Days in a spreadsheet, or seconds since 1970 in any of the usual units."""
    with suppress(ValueError, OverflowError, OSError):
        number = float(text.replace(",", "."))
        if _MIN_DAYS <= number < _MAX_DAYS:
            return _DAY_ZERO + timedelta(seconds=round(number * 86400))
        for per_second in (1, 10**3, 10**6, 10**9):
            if 1e9 <= number / per_second < _LATEST.timestamp():
                return datetime.fromtimestamp(number / per_second, UTC)
    return None


def _parse(text: str) -> datetime | None:
    """Read against two defaults, since dateutil fills in a missing day or year without a word."""
    with suppress(ValueError, ArithmeticError):
        one: datetime
        one, other = (parser.parse(text, default=default, tzinfos=_offset) for default in _DEFAULTS)
        if one == other and _EARLIEST < one < _LATEST:
            return one.astimezone(UTC)
    return None


def _offset(name: str | None, seconds: int | None) -> int:
    return 3600 * _ZONES.get(name or "", 0) if seconds is None else seconds
