"""Settings of discord.py's that apply to the whole process."""

import logging
from collections.abc import Callable
from datetime import timedelta
from typing import Any, Literal

import discord
import yarl
from discord.backoff import ExponentialBackoff
from discord.gateway import DiscordWebSocket
from discord.http import Route

LONGEST_WAIT = timedelta(minutes=2)

_Update = Callable[[object, discord.Guild, dict[str, object]], None]
_CHANNEL_KINDS: tuple[Any, ...] = (
    *(discord.TextChannel, discord.CategoryChannel, discord.ForumChannel),
    discord.channel.VocalGuildChannel,
)
_CHANNEL_UPDATES: dict[Any, _Update] = {kind: kind._update for kind in _CHANNEL_KINDS}
_LEFT_OUT: dict[str, object] = {"name": "", "position": 0, "bitrate": 0, "user_limit": 0}


class _BoundedBackoff(ExponentialBackoff[Literal[False]]):
    """discord.py's own pause between attempts to reconnect grows to 17 minutes."""

    def delay(self) -> float:
        return min(super().delay(), LONGEST_WAIT.total_seconds())


def configure_library(api_url: str | None, gateway_url: str | None) -> None:
    if api_url:
        Route.BASE = api_url.rstrip("/")
    if gateway_url:
        DiscordWebSocket.DEFAULT_GATEWAY = yarl.URL(gateway_url)
    vars(discord.client)["ExponentialBackoff"] = _BoundedBackoff
    for kind, update in _CHANNEL_UPDATES.items():
        kind._update = _with_defaults(update)
    # The bot never uses voice, so its missing libraries are not worth a warning.
    discord.VoiceClient.warn_nacl = discord.VoiceClient.warn_dave = False
    # At debug level discord.py logs whole payloads: members' text and reply tokens.
    library_log = logging.getLogger("discord")
    library_log.setLevel(max(library_log.getEffectiveLevel(), logging.INFO))
    logging.getLogger("discord.client").addFilter(_is_not_a_retry)


def _is_not_a_retry(record: logging.LogRecord) -> bool:
    """discord.py logs a traceback for each attempt to reconnect. Our client says it once."""
    return not str(record.msg).startswith("Attempting a reconnect")


def _with_defaults(update: _Update) -> _Update:
    """Discord leaves fields out of a hidden channel, and discord.py then loses the whole server."""
    return lambda channel, guild, data: update(channel, guild, _LEFT_OUT | data)
