"""Who is who in the workspace."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from async_lru import alru_cache

from adapters.slack.clients import SlackClient
from adapters.slack.errors import unless_refused
from adapters.slack.messages import SLACKBOT
from adapters.slack.text import Json
from core.chat.message import Member, Message
from core.errors import PlatformError

# A member who loses a right keeps it here for at most this long.
_CACHE_SECONDS = 30
# An event must be acknowledged within three.
_LOOK_UP_SECONDS = 1


@dataclass(frozen=True)
class Identity:
    """The workspace and the bot that the token belongs to."""

    team_id: str
    user_id: str
    bot_id: str | None
    team: str | None = None


@dataclass(frozen=True)
class Group:
    id: str
    name: str
    member_ids: frozenset[str]


class Directory:
    def __init__(self, client: SlackClient) -> None:
        self._client = client
        # Callers that ask at once share one look-up, and a failure is not remembered.
        self.identity = alru_cache()(self._load_identity)
        self.groups = alru_cache(ttl=_CACHE_SECONDS)(self._load_groups)
        self._user = alru_cache(maxsize=None, ttl=_CACHE_SECONDS)(self._load_user)
        self._is_bot = alru_cache(maxsize=10_000)(self._load_is_bot)

    async def member(self, member_id: str) -> Member | None:
        """None for an unknown or deactivated account."""
        identity, user, groups = await asyncio.gather(
            self.identity(), self._user(member_id), self.groups()
        )
        if user is None or user.get("deleted"):
            return None
        profile = user.get("profile") or {}
        # Someone in a shared channel may be an admin of their own organisation, not of this one.
        teams = {user.get("team_id"), *(user.get("enterprise_user") or {}).get("teams", ())}
        own_groups = [group for group in groups if member_id in group.member_ids]
        return Member(
            id=member_id,
            name=profile.get("display_name") or profile.get("real_name") or user.get("name", ""),
            group_ids=frozenset(group.id for group in own_groups),
            group_names=tuple(group.name for group in own_groups),
            is_admin=identity.team_id in teams
            and bool(user.get("is_admin") or user.get("is_owner")),
            is_bot=bool(user.get("is_bot")),
        )

    async def with_true_author(self, message: Message) -> Message:
        """A person's post through an app looks like a bot's, but for their account."""
        author = message.author
        if not author.is_bot or not author.id.startswith(("U", "W")) or author.id == SLACKBOT:
            return message
        # A failure is never a clean result, so the post is then read.
        with suppress(PlatformError, TimeoutError):
            async with asyncio.timeout(_LOOK_UP_SECONDS):
                if await self._is_bot(author.id):
                    return message
        return replace(message, author=replace(author, is_bot=False))

    async def with_names(self, messages: Sequence[Message]) -> list[Message]:
        """Slack's messages give only their authors' ids."""
        ids = list({message.author.id for message in messages})
        members = dict(zip(ids, await asyncio.gather(*map(self.member, ids)), strict=True))
        return [
            replace(it, author=members[it.author.id] or replace(it.author, name=it.author.id))
            for it in messages
        ]

    async def is_guest(self, member_id: str) -> bool:
        user = await self._user(member_id) or {}
        return bool(user.get("is_restricted") or user.get("is_ultra_restricted"))

    async def _load_identity(self) -> Identity:
        answer = await self._client.auth_test()
        return Identity(
            str(answer["team_id"]), str(answer["user_id"]), answer.get("bot_id"), answer.get("team")
        )

    async def _load_is_bot(self, member_id: str) -> bool:
        if member_id == (await self.identity()).user_id:
            return True
        return bool((await self._user(member_id) or {}).get("is_bot"))

    async def _load_user(self, member_id: str) -> Json | None:
        with unless_refused("user_not_found", "user_not_visible"):
            return (await self._client.users_info(user=member_id)).get("user")
        return None

    async def _load_groups(self) -> list[Group]:
        groups: list[Json] = []
        # Free workspaces have no user groups.
        with unless_refused("paid_teams_only", "plan_upgrade_required"):
            groups = (await self._client.usergroups_list(include_users=True)).get("usergroups", [])
        return [Group(g["id"], g["name"], frozenset(g.get("users") or ())) for g in groups]
