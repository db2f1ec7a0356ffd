"""What the bot does in Slack, through the Web API alone."""

from collections.abc import AsyncGenerator, Sequence
from contextlib import aclosing
from datetime import datetime

from pydantic import ValidationError

from adapters.download import download
from adapters.slack.cards import card_payload, new_message_payload
from adapters.slack.clients import SlackClient
from adapters.slack.directory import Directory
from adapters.slack.errors import SlackRefusedError, unless_refused
from adapters.slack.history import History
from adapters.slack.messages import is_post, read_message
from adapters.slack.replies import ReplyRoute, send_reply
from adapters.slack.text import Json
from core.chat.card import Attachment, Card
from core.chat.message import Community, Member, Message, MessageRef, SharedFile
from core.chat.platform import Channel, Platform, Power, ReplyToken
from core.errors import GoneError, RefusedError

NAME = "slack"
FILE_HOSTS = ("https://files.slack.com", "https://files-origin.slack.com")

_CARD_EVENT = "polquad_card"
_RECENT_MESSAGES = 200
_FILE_ACCESS = "The app reads files uploaded to channels that it is in, with the files:read scope."
_CANNOT_DELETE = {
    "channel_not_found": "The admin whose token deletes posts is not in that private channel.",
    "cant_delete_message": "The admin whose token deletes posts may not delete this one.",
}
_OUT_OF_SIGHT = ("channel_not_found", "not_in_channel", "message_not_found", "thread_not_found")


class SlackPlatform(Platform):
    name = NAME

    def __init__(
        self, client: SlackClient, directory: Directory, admin_token: str | None = None
    ) -> None:
        """A bot can delete only its own posts. An admin's user token can delete anyone's."""
        self.powers = frozenset([Power.DELETE] if admin_token else [])
        self._admin_token = admin_token
        self._client = client
        self._directory = directory
        self._history = History(client)
        # The connection keeps this up to date.
        self.listening = {}

    async def send(
        self,
        community: Community,
        channel_id: str,
        card: Card,
        *,
        key: str,
        thread_id: str | None = None,
    ) -> str:
        await self._require(community)
        metadata = {"event_type": _CARD_EVENT, "event_payload": {"key": key}}
        answer = await self._client.chat_postMessage(
            channel=channel_id, metadata=metadata, thread_ts=thread_id, **new_message_payload(card)
        )
        return str(answer["ts"])

    async def find(self, community: Community, channel_id: str, *, key: str) -> str | None:
        await self._require(community)
        bot_id = (await self._directory.identity()).bot_id
        history = await self._client.conversations_history(
            channel=channel_id, limit=_RECENT_MESSAGES, include_all_metadata=True
        )
        for message in history.get("messages") or ():
            payload = (message.get("metadata") or {}).get("event_payload") or {}
            if message.get("bot_id") == bot_id and payload.get("key") == key:
                return str(message["ts"])
        return None

    async def update(self, ref: MessageRef, card: Card) -> None:
        await self._require(ref.community)
        await self._client.chat_update(channel=ref.channel_id, ts=ref.id, **card_payload(card))

    async def withdraw(self, ref: MessageRef) -> None:
        with unless_refused("message_not_found"):
            await self._client.chat_delete(channel=ref.channel_id, ts=ref.id)

    async def upload(
        self, community: Community, channel_id: str, files: Sequence[Attachment]
    ) -> None:
        await self._require(community)
        await self._client.upload(channel_id, files)

    async def send_direct(self, community: Community, member_id: str, card: Card) -> MessageRef:
        await self._require(community)
        channel_id = await self._client.open_direct(member_id)
        sent = await self._client.chat_postMessage(channel=channel_id, **new_message_payload(card))
        return MessageRef(community, channel_id, sent["ts"])

    async def whisper(
        self, post: MessageRef, member_id: str, card: Card, *, thread_id: str | None = None
    ) -> None:
        await self._require(post.community)
        route = ReplyRoute(channel_id=post.channel_id, member_id=member_id, thread_ts=thread_id)
        await send_reply(self._client, route, card)

    async def update_reply(self, token: ReplyToken, card: Card) -> None:
        try:
            route = ReplyRoute.model_validate_json(token.value)
        except ValidationError:
            raise GoneError("The reply token is not one of Slack's.") from None
        await send_reply(self._client, route, card)

    async def channel(self, community: Community, channel_id: str) -> Channel | None:
        info = await self._channel_info(community, channel_id)
        if info is None:
            return None
        bot = Member((await self._directory.identity()).user_id, name="", is_bot=True)
        is_open_to_bot = bool(info.get("is_member")) and not info.get("is_archived")
        return Channel(
            id=info["id"],
            name=info.get("name", ""),
            is_private=bool(info.get("is_private")),
            is_external=bool(info.get("is_ext_shared") or info.get("is_pending_ext_shared")),
            bot_can_read=is_open_to_bot,
            bot_can_post=is_open_to_bot and _allows_posts(info, bot, is_guest=False),
        )

    async def join(self, community: Community, channel_id: str) -> None:
        info = await self._channel_info(community, channel_id)
        # Only an invitation gets the bot into a private channel.
        if info is not None and not info.get("is_member") and not info.get("is_private"):
            await self._client.conversations_join(channel=channel_id)

    async def member(self, community: Community, member_id: str) -> Member | None:
        return await self._directory.member(member_id) if await self._serves(community) else None

    async def can_post(self, community: Community, channel_id: str, member_id: str) -> bool:
        info = await self._channel_info(community, channel_id)
        member = await self.member(community, member_id)
        if info is None or member is None:
            return False
        if not _allows_posts(info, member, is_guest=await self._directory.is_guest(member_id)):
            return False
        return member_id in await self._members_of(channel_id)

    async def community_name(self, community: Community) -> str | None:
        return (await self._directory.identity()).team if await self._serves(community) else None

    async def group_name(self, community: Community, group_id: str) -> str | None:
        groups = await self._directory.groups() if await self._serves(community) else []
        return next((group.name for group in groups if group.id == group_id), None)

    async def staff(self, community: Community, review_channel_id: str) -> list[str]:
        return await self._members_of(review_channel_id) if await self._serves(community) else []

    async def has_power(
        self,
        community: Community,
        channel_id: str,
        power: Power,
        *,
        member_id: str | None = None,
        over_id: str | None = None,
    ) -> bool:
        """By hand, only an admin who can see a post can delete it."""
        if power not in self.powers or member_id is None:
            return power in self.powers
        member = await self.member(community, member_id)
        info = await self._channel_info(community, channel_id)
        if not (member and member.is_admin and info):
            return False
        return not info.get("is_private") or member_id in await self._members_of(channel_id)

    async def delete(self, ref: MessageRef) -> None:
        await self._require(ref.community)
        try:
            with unless_refused("message_not_found"):
                await self._client.chat_delete(
                    token=self._admin_token, channel=ref.channel_id, ts=ref.id
                )
        except SlackRefusedError as error:
            raise RefusedError(f"{error} {_CANNOT_DELETE.get(error.code, '')}".strip()) from None

    async def fetch(self, ref: MessageRef) -> Message | None:
        if not await self._serves(ref.community):
            return None
        with unless_refused(*_OUT_OF_SIGHT):
            # History leaves out thread replies. This finds both, perhaps after the thread's parent.
            thread = await self._client.conversations_replies(
                channel=ref.channel_id, ts=ref.id, oldest=ref.id, inclusive=True, limit=2
            )
            for payload in thread.get("messages") or ():
                if payload["ts"] == ref.id and is_post(payload):
                    message = read_message(ref.community, ref.channel_id, payload)
                    return await self._directory.with_true_author(message)
        return None

    async def around(
        self, ref: MessageRef, *, before: int, after: int, thread_id: str | None = None
    ) -> list[Message]:
        await self._require(ref.community)
        posts = await self._history.around(ref, thread_id, before, after)
        return await self._directory.with_names(posts)

    async def between(
        self,
        community: Community,
        channel_id: str,
        start: datetime,
        end: datetime,
        *,
        limit: int,
        thread_id: str | None = None,
    ) -> list[Message]:
        await self._require(community)
        posts = await self._history.between(community, channel_id, thread_id, start, end)
        return await self._directory.with_names(posts[:limit])

    async def download(self, file: SharedFile, *, limit: int) -> bytes:
        """A file that lives elsewhere, such as in a cloud drive, must never see the token."""
        try:
            return await download(
                file.url,
                # A proxy that stands in for the API may serve the files too.
                origins=(*FILE_HOSTS, self._client.base_url),
                limit=limit,
                headers={"Authorization": f"Bearer {self._client.token}"},
            )
        except RefusedError as error:
            raise RefusedError(f"{error} {_FILE_ACCESS}") from None

    async def link(self, ref: MessageRef) -> str | None:
        if await self._serves(ref.community):
            with unless_refused(*_OUT_OF_SIGHT):
                answer = await self._client.chat_getPermalink(
                    channel=ref.channel_id, message_ts=ref.id
                )
                return str(answer["permalink"])
        return None

    async def history(
        self, community: Community, channel_id: str, *, after: datetime, with_groups: bool = False
    ) -> AsyncGenerator[list[Message]]:
        """Live posts come without their authors' groups too."""
        async with aclosing(self._history.read(community, channel_id, after)) as pages:
            async for page in pages:
                yield [await self._directory.with_true_author(post) for post in page]

    async def has_left(self, community: Community) -> bool:
        """After an uninstall the token is dead, which looks like any revoked one."""
        return False

    async def _channel_info(self, community: Community, channel_id: str) -> Json | None:
        # Direct messages are no part of a community, and we hold no scope to look at them.
        # A group's has an id like a channel's, so only the refusal tells.
        if not channel_id.startswith("D") and await self._serves(community):
            with unless_refused(*_OUT_OF_SIGHT, "missing_scope"):
                return (await self._client.conversations_info(channel=channel_id)).get("channel")
        return None

    async def _members_of(self, channel_id: str) -> list[str]:
        with unless_refused(*_OUT_OF_SIGHT):
            pages = await self._client.conversations_members(channel=channel_id, limit=1000)
            return [member_id async for page in pages for member_id in page["members"]]
        return []

    async def _serves(self, community: Community) -> bool:
        return community == Community(NAME, (await self._directory.identity()).team_id)

    async def _require(self, community: Community) -> None:
        if not await self._serves(community):
            raise RefusedError("The Slack token belongs to another workspace.")


def _allows_posts(info: Json, member: Member, *, is_guest: bool) -> bool:
    """Whether the channel's own settings let one of its members write."""
    if info.get("is_archived"):
        return False
    restriction = (info.get("properties") or {}).get("posting_restricted_to") or {}
    if not any(restriction.values()):
        return True
    kinds = restriction.get("type") or ()
    # Slack does not document the kinds: "ee" is taken as everyone, "ra" as all but guests.
    return (
        "ee" in kinds
        or ("ra" in kinds and not is_guest)
        or member.id in (restriction.get("user") or ())
        or not member.group_ids.isdisjoint(restriction.get("subteam") or ())
        or (member.is_admin and "admin" in kinds)
    )
