"""The post that another one answers."""

from contextlib import suppress
from dataclasses import replace

from core.errors import PlatformError
from core.message import MessageRef
from core.platform import Platform


async def replied_text(platform: Platform, post: MessageRef, reply_to_id: str | None) -> str | None:
    if reply_to_id:
        # Context helps, but the lack of it must not hold up a case.
        with suppress(PlatformError):
            if answered := await platform.fetch(replace(post, id=reply_to_id)):
                return answered.text
    return None
