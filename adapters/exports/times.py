"""Reads times as programs and spreadsheets write them."""

import re
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

from dateparser import DateDataParser

from adapters.exports.values import as_text

_EARLIEST, _LATEST = datetime(1973, 1, 1, tzinfo=UTC), datetime(2100, 1, 1, tzinfo=UTC)
# A spreadsheet counts days. These are the years 2000 and 2100.
_DAY_ZERO, _MIN_DAYS, _MAX_DAYS = datetime(1899, 12, 30, tzinfo=UTC), 36526, 73051
_YEAR_LAST = re.compile(r"(\d\d?) ?([./-]) ?(\d\d?) ?\2 ?(\d{4}|\d\d)\b,?(.*)")
# Most files have this form, which is read much faster.
_ISO = re.compile(r"\d{4}-?\d\d-?\d\d(?:[T ]\d\d:?\d\d[\d:.,]*(?:Z|[+-][\d:]+)?)?")
_LONGEST = 80
_PARSER = DateDataParser(
    ["en", "de", "es", "fr", "ja", "ko"],
    settings={"PARSERS": ["custom-formats", "absolute-time"], "STRICT_PARSING": True},
)
# Twitter's, and digits alone.
_MORE_FORMATS = ["%a %b %d %H:%M:%S %z %Y", "%Y%m%d%H%M%S"]


class EitherOrder(NamedTuple):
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
    text = " ".join(as_text(value).split()).replace(". m.", "m")
    if not text or len(text) > _LONGEST:
        return UNREADABLE if text else None
    if not (date := _YEAR_LAST.fullmatch(text)):
        return _from_number(text) or _parse(text) or UNREADABLE
    first, separator, second, year, clock = date.groups()

    def on(month: str, day: str) -> datetime | None:
        iso = f"{year if len(year) == 4 else '20' + year}-{month:0>2}-{day:0>2}{clock}"
        return _parse(iso) if int(month) <= 12 else None

    if separator == ".":  # Nobody writes the month first with dots.
        return on(second, first) or UNREADABLE
    return EitherOrder(on(second, first), on(first, second))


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
    with suppress(ValueError, OverflowError):
        is_iso = _ISO.fullmatch(text)
        time = (
            datetime.fromisoformat(text)
            if is_iso
            else _PARSER.get_date_data(text, _MORE_FORMATS).date_obj
        )
        if time and _EARLIEST < (time := time.replace(tzinfo=time.tzinfo or UTC)) < _LATEST:
            return time.astimezone(UTC)
    return None
