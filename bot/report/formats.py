"""Numbers, dates and names as the report writes them."""

import unicodedata
from datetime import date

_LONGEST_NAME = 80


def number(value: int) -> str:
    return f"{value:,}"


def compact(value: int) -> str:
    """In four characters or fewer."""
    for size, suffix in ((1, ""), (10**3, "k"), (10**6, "M"), (10**9, "B")):
        if (scaled := value / size) < 999.5:
            return f"{scaled:.{1 if suffix and scaled < 9.95 else 0}f}{suffix}"
    return number(value)


def counted(value: int, noun: str) -> str:
    return f"{value:,} {noun}{'' if value == 1 else 's'}"


def percent(share: float) -> str:
    """Never rounds to none or all."""
    whole = round(100 * share)
    return f"{min(99, max(1, whole)) if 0 < share < 1 else whole}%"


def dollars(usd: float) -> str:
    return "under $0.01" if 0 < usd < 0.01 else f"${usd:,.2f}"


def duration(seconds: float) -> str:
    if seconds < 60:
        return "under a minute"
    if seconds < 2 * 3600:
        return counted(round(seconds / 60), "minute")
    if seconds < 3 * 86400:
        return counted(round(seconds / 3600), "hour")
    return counted(round(seconds / 86400), "day")


def short_day(day: date) -> str:
    return f"{day.day} {day:%b}"


def days(first: date, last: date) -> str:
    end = f"{last.day} {last:%B} {last.year}"
    if first == last:
        return end
    if first.year != last.year:
        return f"{days(first, first)} to {end}"
    return (
        f"{first.day} to {end}" if first.month == last.month else f"{first.day} {first:%B} to {end}"
    )


def tame(name: str) -> str:
    """One short line, without the characters that hide or reorder the text around them."""
    line = " ".join(name.split())
    kept = "".join(c for c in line if unicodedata.category(c) not in ("Cc", "Cf", "Cs"))
    return kept if len(kept) <= _LONGEST_NAME else kept[: _LONGEST_NAME - 1] + "…"
