"""Each platform's credentials, and each community's channels."""

from collections.abc import AsyncIterator

from sqlmodel import Session

from bot.checkup.check import Check
from core.platform import Channel, Connection, Platform
from storage import communities
from storage.database import Database
from storage.tables import ChannelSettings, CommunitySettings

_SET_UP = "Have an admin run /polquad setup there."


async def check_credentials(connection: Connection) -> AsyncIterator[Check]:
    for found in await connection.check():
        if found.ok:
            yield Check.passed(found.subject, found.detail)
        else:
            yield Check.failed(found.subject, found.detail, found.fix)


def communities_on(session: Session, platform: str) -> list[CommunitySettings]:
    known = communities.known(session)
    return [row for row in known if row.platform == platform and row.removed_at is None]


def name_of(row: CommunitySettings) -> str:
    return f"{row.platform.title()} {row.community_id}"


async def check_community(
    database: Database, platform: Platform, row: CommunitySettings
) -> AsyncIterator[Check]:
    subject, community = name_of(row), row.community
    if row.review_channel_id is None:
        yield Check.warning(subject, "It has no review channel, so nothing is watched.", _SET_UP)
        return
    review = await platform.channel(community, row.review_channel_id)
    yield _check_review(subject, row.review_channel_id, review)

    watched = [
        each for each in await database.read(communities.channels, community) if each.watched
    ]
    readable = 0
    for each in watched:
        channel = await platform.channel(community, each.channel_id)
        if fault := _watch_fault(subject, each, channel):
            yield fault
        else:
            readable += 1
    if readable:
        yield Check.passed(subject, f"Watched channels that can be read: {readable}.")
    elif not watched:
        yield Check.warning(subject, "No channel is watched.", _SET_UP)


def _check_review(subject: str, channel_id: str, channel: Channel | None) -> Check:
    name = f"The review channel {_label(channel_id, channel)}"
    another = "choose a private channel of your own with /polquad setup."
    if channel is None:
        detail = f"{name} is deleted, or hidden from the bot."
        return Check.failed(subject, detail, f"Add the bot to it, or {another}")
    if not channel.bot_can_post:
        fix = "Add the bot to it, and let it send messages, embed links and read the history."
        return Check.failed(subject, f"{name} does not let the bot post.", fix)
    if channel.is_external or not channel.is_private:
        who = "another organisation" if channel.is_external else "every member"
        return Check.failed(subject, f"{name} is open to {who}.", f"Close it, or {another}")
    return Check.passed(subject, f"{name} is private and takes cards.")


def _watch_fault(subject: str, row: ChannelSettings, channel: Channel | None) -> Check | None:
    name = f"The watched channel {_label(row.channel_id, channel)}"
    if channel is None or not channel.bot_can_read:
        fix = "Add the bot to it or let it view it, or drop it with /polquad setup."
        return Check.failed(subject, f"{name} is deleted, or closed to the bot.", fix)
    if channel.is_external and not row.shared_allowed:
        detail = f"{name} is now shared with another organisation, and is off."
        return Check.warning(subject, detail, _SET_UP)
    return None


def _label(channel_id: str, channel: Channel | None) -> str:
    return f"#{channel.name}" if channel else channel_id
