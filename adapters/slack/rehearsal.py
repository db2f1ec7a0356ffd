"""Slack's part of `polquad doctor --live`."""

import asyncio
from collections.abc import Collection
from dataclasses import dataclass, field

from adapters.slack.clients import SlackClient
from adapters.slack.errors import unless_refused
from adapters.slack.messages import read_file
from adapters.slack.platform import SlackPlatform
from adapters.slack.text import Json
from core.chat.card import Attachment, Card
from core.chat.message import Community, MessageRef
from core.chat.platform import Finding, Power
from core.errors import PlatformError

# Slack scans a file before it shares it, and says so only when asked. That is 25 s in all.
_PAUSES_FOR_A_FILE = (0.1, 0.9, 2, 2, 5, 5, 10)


@dataclass(frozen=True)
class SlackRehearsal:
    client: SlackClient
    platform: SlackPlatform
    admin_token: str | None = field(repr=False)

    async def rights(
        self, community: Community, channel_id: str, *, is_review: bool, with_actions: bool
    ) -> Finding:
        """Scopes are the same in every channel, and are checked with the token."""
        channel = await self.platform.channel(community, channel_id)
        if not (channel and channel.bot_can_post):
            fix = "Type /invite @polquad there, and check its posting permissions."
            return Finding(channel_id, "The bot cannot post.", fix)
        if with_actions and self.admin_token:
            owner_id = (await self.client.auth_test(token=self.admin_token))["user_id"]
            may_delete = self.platform.has_power(
                community, channel_id, Power.DELETE, member_id=owner_id
            )
            if not await may_delete:
                detail = "The owner of POLQUAD_SLACK_ADMIN_TOKEN cannot delete posts."
                return Finding(channel_id, detail, "They must be an admin, and in the channel.")
        return Finding(channel_id, "The bot has all the access that it needs.")

    async def cautions(
        self,
        community: Community,
        review_channel_id: str,
        *,
        pinged: Collection[str],
        with_actions: bool,
    ) -> list[Finding]:
        fix = "Choose another with /polquad settings."
        return [
            Finding("Pings", f"The user group {group_id} is deleted or disabled.", fix)
            for group_id in sorted(pinged)
            if await self.platform.group_name(community, group_id) is None
        ]

    async def thread(self, beside: MessageRef, card: Card) -> str:
        community, channel_id = beside.community, beside.channel_id
        ts = await self.platform.send(community, channel_id, card, key="", thread_id=beside.id)
        await self.platform.withdraw(MessageRef(community, channel_id, ts))
        return ""

    async def file(self, community: Community, channel_id: str, file: Attachment) -> bytes:
        [file_id] = await self.client.upload(channel_id, [file])
        try:
            shared, ts = await self._once_shared(file_id, channel_id)
            try:
                return await self.platform.download(read_file(shared), limit=len(file.content))
            finally:
                # Deleting the file alone would leave a notice in its place.
                await self.platform.withdraw(MessageRef(community, channel_id, ts))
        finally:
            with unless_refused("file_deleted", "file_not_found"):
                await self.client.files_delete(file=file_id)

    async def _once_shared(self, file_id: str, channel_id: str) -> tuple[Json, str]:
        """The file, and the message that holds it."""
        for seconds in _PAUSES_FOR_A_FILE:
            await asyncio.sleep(seconds)
            file: Json = (await self.client.files_info(file=file_id))["file"]
            for by_channel in (file.get("shares") or {}).values():
                if shares := by_channel.get(channel_id):
                    return file, shares[0]["ts"]
        raise PlatformError("Slack took the file, but did not show it in the channel.")
