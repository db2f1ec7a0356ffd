"""The post that another one answers."""

from contextlib import suppress
from dataclasses import replace

from core.errors import PlatformError
from core.message import Message, MessageRef
from core.platform import Platform


async def replied_to(
    platform: Platform, post: MessageRef, reply_to_id: str | None
) -> Message | None:
    if reply_to_id:
        # Context helps, but the lack of it must not hold up a case.
        with suppress(PlatformError):
            return await platform.fetch(replace(post, id=reply_to_id))
    return None
