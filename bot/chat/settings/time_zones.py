"""Reads a time zone as people type one. There are too many for a picker."""

import asyncio
from difflib import get_close_matches
from functools import cache
from zoneinfo import available_timezones

from bot.chat.settings import wording
from bot.chat.settings.fields import refusal

_EXAMPLES = ("Europe/Berlin", "America/New_York")


async def read(text: str) -> str:
    """Takes "europe/berlin", "New York" and the like."""
    zones = await asyncio.to_thread(_zones)
    typed = "_".join(text.lower().split())[:64]
    if typed in zones:
        return zones[typed]
    close = [zones[name] for name in get_close_matches(typed, zones, n=2, cutoff=0.8)]
    examples = " or ".join(dict.fromkeys(close or _EXAMPLES))
    raise refusal(wording.BAD_TIME_ZONE.format(examples=examples))


@cache
def _zones() -> dict[str, str]:
    # Etc/GMT+2 is two hours behind UTC, which nobody who types "GMT+2" means.
    names = sorted(n for n in available_timezones() if "GMT" not in n or n == "GMT")
    names = [name for name in names if name not in ("localtime", "Factory")]
    cities = {name.rpartition("/")[2].lower(): name for name in reversed(names)}
    return cities | {name.lower(): name for name in names}
