"""discord.py's failures as the core's."""

from collections.abc import Iterator
from contextlib import contextmanager
from http import HTTPStatus

import aiohttp
import discord

from adapters.failures import PlatformLog
from core.errors import GoneError, PlatformError, RefusedError

log = PlatformLog("discord")

_GONE = {
    10008: "the message was deleted",
    10015: "the reply has expired",
    10062: "the interaction has expired",
    50027: "the reply has expired",
}
_REFUSALS = {
    10003: "there is no such channel",
    10004: "the bot is not in that server",
    10007: "the member has left the server",
    50001: "the bot cannot see that channel",
    50007: "the member does not accept direct messages",
    50013: "the bot lacks a permission there",
    50083: "the thread is archived",
    50278: "the member has left the server",
    60003: (
        "this server requires two-factor sign-in for moderation, so whoever owns the bot's app "
        "must turn it on for their own Discord account"
    ),
    160005: "the thread is locked",
    160006: "the server has too many active threads",
    200000: "AutoMod blocked the message",
}
_OPENING_DMS_TOO_FAST = 40003
# A revoked token is among these: the work should wait for a new one, not be given up.
_PASSING = {HTTPStatus.UNAUTHORIZED, HTTPStatus.REQUEST_TIMEOUT, HTTPStatus.TOO_MANY_REQUESTS}


@contextmanager
def platform_errors() -> Iterator[None]:
    # The causes are dropped because they can quote a URL with a reply token in it.
    try:
        yield
    except discord.HTTPException as error:
        raise _from_response(error) from None
    except discord.InvalidData:
        raise RefusedError("Discord has no such channel in this server.") from None
    except (aiohttp.ClientError, OSError) as error:
        raise PlatformError(f"Discord could not be reached ({type(error).__name__}).") from None


@contextmanager
def unless_unknown(*codes: int) -> Iterator[None]:
    """Discord's not knowing one of these things only ends the block."""
    try:
        yield
    except discord.NotFound as error:
        if error.code not in codes:
            raise


def _from_response(error: discord.HTTPException) -> PlatformError:
    detail = f"HTTP {error.status}, code {error.code}"
    if error.code in _GONE:
        return GoneError(f"Discord refused: {_GONE[error.code]} ({detail}).")
    if (
        error.status >= HTTPStatus.INTERNAL_SERVER_ERROR
        or error.status in _PASSING
        or error.code == _OPENING_DMS_TOO_FAST
    ):
        return PlatformError(f"Discord did not take the request ({detail}).")
    reason = _REFUSALS.get(error.code, "the request is not allowed")
    return RefusedError(f"Discord refused: {reason} ({detail}).")
