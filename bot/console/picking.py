"""Stands in for chat's pickers: offers the names that are known, and checks what is typed."""

import asyncio
import re
from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress

from bot.chat.names import member_names
from bot.console.visit import Visit
from bot.features.settings import wording
from bot.features.settings.fields import refusal
from core.chat.card import Picker, Picks
from core.errors import PlatformError
from storage import communities
from storage.communities import audit

_ID = re.compile(r"[A-Za-z0-9]{1,32}")
_AUDIT_ENTRIES_READ = 100


async def known_names(visit: Visit, picks: Picks, ids: Collection[str]) -> dict[str, str]:
    """By id: these, as far as they can be found, and the others that an admin is likely to want."""
    if picks is Picks.MEMBERS:
        return await _members(visit, ids)
    if picks is Picks.GROUPS:
        admin = visit.moderator.member
        return await _groups(visit, {*ids, *(admin.group_ids if admin else ())})
    return await visit.channel_names(ids)


async def picked(
    visit: Visit, picker: Picker, typed: Iterable[str], current: Collection[str]
) -> tuple[str, ...]:
    """The ids for names and ids, with commas between them. Those in `current` need no proof."""
    words = [word for text in typed for part in text.split(",") if (word := part.strip())]
    new = [word for word in words if word not in current]
    names = await known_names(visit, picker.picks, [*filter(_ID.fullmatch, new), *current])
    ids = tuple(word if word in current else _id_of(word, names, picker) for word in words)
    return ids if picker.many else ids[-1:]


def _id_of(word: str, names: Mapping[str, str], picker: Picker) -> str:
    if word in names:
        return word
    wanted = word.lstrip("@#").casefold()
    fitting = [id_ for id_, name in names.items() if name.casefold() == wanted]
    if len(fitting) != 1:
        problem = wording.NAMESAKES if fitting else wording.NAME_UNKNOWN
        raise refusal(problem.format(name=word[:40]), picker.name)
    return fitting[0]


async def _members(visit: Visit, ids: Collection[str]) -> dict[str, str]:
    """Only staff are offered, since any other member could take a moderator's name."""
    read, community, platform = visit.database.read, visit.community, visit.moderator.platform
    entries = reversed(await read(audit.latest, community, _AUDIT_ENTRIES_READ))
    names = {it.actor_id: it.actor_name for it in entries if it.actor_id and it.actor_name}
    if platform is None:
        return names
    staff: Collection[str] = ()
    if review := await read(communities.review_channel, community):
        with suppress(PlatformError):
            staff = await platform.staff(community, review)
    return names | await member_names(platform, community, [*ids, *staff])


async def _groups(visit: Visit, ids: Collection[str]) -> dict[str, str]:
    if platform := visit.moderator.platform:
        with suppress(PlatformError):
            names = await asyncio.gather(*(platform.group_name(visit.community, it) for it in ids))
            return {id_: name for id_, name in zip(ids, names, strict=True) if name}
    return {}
