"""Web API steps that the platform and the responder share."""

from collections.abc import Sequence

from slack_sdk.web.async_client import AsyncWebClient

from adapters.slack.errors import core_errors
from adapters.slack.text import Json
from core.chat.card import Attachment


async def open_direct(client: AsyncWebClient, member_id: str) -> str:
    """The id of the bot's conversation with a member."""
    with core_errors():
        answer = await client.conversations_open(users=member_id)
    channel: Json = answer.get("channel", {})
    return str(channel["id"])


async def upload_files(
    client: AsyncWebClient, channel_id: str, files: Sequence[Attachment]
) -> list[str]:
    """The files' ids."""
    if not files:
        return []
    uploads = [{"filename": f.filename, "title": f.filename, "file": f.content} for f in files]
    with core_errors():
        answer = await client.files_upload_v2(channel=channel_id, file_uploads=uploads)
    return [file["id"] for file in answer["files"]]
