"""Looks up the names behind ids: a case's author, and whoever a card's quotes mention."""

import asyncio
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace

from core.chat.card import Card, Quote
from core.chat.message import Community
from core.chat.platform import Platform
from core.errors import PlatformError
from core.text.mentions import Kind, Mention, mentions_in
from storage import cases
from storage.cases import cards
from storage.db.database import Database
from storage.tables import Case

_MOST_LOOK_UPS = 8
_MOST_MEMBERS = 40
# A card goes out with ids sooner than late.
PATIENCE_SECONDS = 1.5


async def with_names(platform: Platform, community: Community, card: Card) -> Card:
    quoted = " ".join(each.text for each in card.sections if isinstance(each, Quote))
    names = await names_in(platform, community, quoted)
    sections = (it.readable(names) if isinstance(it, Quote) else it for it in card.sections)
    return replace(card, sections=tuple(sections))


async def names_in(platform: Platform, community: Community, text: str) -> dict[Mention, str]:
    mentions = list(dict.fromkeys(mentions_in(text)))
    return await _names_of(platform, community, mentions[:_MOST_LOOK_UPS])


async def member_names(
    platform: Platform, community: Community, member_ids: Iterable[str]
) -> dict[str, str]:
    members = [Mention(Kind.MEMBER, id_) for id_ in dict.fromkeys(member_ids)]
    found = await _names_of(platform, community, members[:_MOST_MEMBERS])
    return {member.id: name for member, name in found.items()}


async def authors(
    database: Database, platform: Platform | None, community: Community
) -> dict[str, str]:
    """Everyone who has a case, by id. A Slack post has no name until somebody looks it up."""
    names = await database.read(cases.authors, community)
    unnamed = (id_ for id_, name in names.items() if name == id_)
    if platform and (learnt := await member_names(platform, community, unnamed)):
        await database.write(cards.name_authors, community, learnt)
        names |= learnt
    return names


async def name_authors(
    database: Database, platform: Platform, community: Community, listed: Iterable[Case]
) -> None:
    """Give each of these cases its author's name, if it has only their id."""
    unnamed = [it for it in listed if it.author_id and it.author_name in (None, "", it.author_id)]
    if learnt := await member_names(platform, community, (it.author_id or "" for it in unnamed)):
        await database.write(cards.name_authors, community, learnt)
    for case in unnamed:
        case.author_name = learnt.get(case.author_id or "", case.author_name)


async def _names_of(
    platform: Platform, community: Community, mentions: Iterable[Mention]
) -> dict[Mention, str]:
    names = {}

    async def look_up(mention: Mention) -> None:
        with suppress(PlatformError, TimeoutError):
            async with asyncio.timeout(PATIENCE_SECONDS):
                if name := await _name_of(platform, community, mention):
                    names[mention] = name

    await asyncio.gather(*map(look_up, mentions))
    return names


async def describe(database: Database, platform: Platform, case: Case) -> None:
    """Give the case its author's name and its link. A card goes out without either if need be."""
    known = case.author_name, case.link
    if case.author_id and case.author_name in (None, "", case.author_id):
        with suppress(PlatformError):
            if author := await platform.member(case.community, case.author_id):
                case.author_name = author.name
    with suppress(PlatformError):
        case.link = case.link or await platform.link(case.ref)
    if (case.author_name, case.link) != known:
        await database.write(cards.describe, case.community, case.id, case.author_name, case.link)


async def _name_of(platform: Platform, community: Community, mention: Mention) -> str | None:
    if mention.kind is Kind.GROUP:
        return await platform.group_name(community, mention.id)
    find = platform.member if mention.kind is Kind.MEMBER else platform.channel
    found = await find(community, mention.id)
    return found.name if found else None
