"""Answers one interaction, within Discord's three seconds however slow the bot is."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from datetime import timedelta
from enum import Enum, auto

import discord
from discord.http import handle_message_parameters
from discord.webhook.async_ import async_context

from adapters.discord import wording
from adapters.discord.cards import render_card, render_files
from adapters.discord.errors import log, platform_errors
from adapters.discord.forms import render_form
from adapters.discord.translate import NAME, to_community, to_member
from core.chat.card import Attachment, Card, Form
from core.chat.message import USER_INSTALLS, Community
from core.chat.platform import Interaction, ReplyToken
from core.errors import GoneError, PlatformError, RefusedError

# Leaves a second for the event's way here and the acknowledgement's way back.
DEFER_AFTER_SECONDS = 2.0
_TOKEN_LIFETIME = timedelta(minutes=15)


async def answer(
    source: discord.Interaction, handle: Callable[[Interaction], Awaitable[object]]
) -> None:
    """Run the bot's handler, and see that Discord is answered whatever the handler does."""
    responder = DiscordResponder(source)
    watchdog = asyncio.create_task(responder.defer_in_time())
    try:
        try:
            await handle(_to_interaction(source, responder))
        except Exception as error:
            log.failure(f"{source.type.name} handler", error)
            await responder.notify(wording.FAILED)
        await responder.finish()
    except PlatformError as error:
        log.failure("acknowledgement", error)
    finally:
        watchdog.cancel()


async def edit_reply(client: discord.Client, token: ReplyToken, card: Card) -> None:
    """Change a private reply later, from any process."""
    # A dead token gets a 401, and Discord bans addresses that collect many of those.
    if discord.utils.utcnow() >= token.expires_at:
        raise GoneError("The Discord reply has expired.")
    application_id, _, secret = token.value.partition(":")
    webhook = discord.Webhook.partial(int(application_id), secret, client=client)
    # discord.py's public call for this needs the live Interaction, which a worker never has.
    with handle_message_parameters(**render_card(card)) as message:
        await async_context.get().edit_original_interaction_response(
            webhook.id,
            secret,
            session=webhook.session,
            proxy=client.http.proxy,
            payload=message.payload,
        )


class _Stage(Enum):
    UNANSWERED = auto()
    DEFERRED = auto()
    REPLIED = auto()
    # Answered in a way that leaves no private reply to edit.
    CLOSED = auto()


class DiscordResponder:
    def __init__(self, source: discord.Interaction) -> None:
        self._source = source
        self._on_private_card = source.message is not None and source.message.flags.ephemeral
        self._stage = _Stage.UNANSWERED
        # Discord takes one first response, and the watchdog races the bot for it.
        self._turn = asyncio.Lock()

    async def reply(self, card: Card, files: Sequence[Attachment] = ()) -> ReplyToken:
        async with self._turn:
            with platform_errors():
                await self._reply(card, files)
        value = f"{self._source.application_id}:{self._source.token}"
        return ReplyToken(value, self._source.created_at + _TOKEN_LIFETIME)

    async def open(self, form: Form) -> None:
        async with self._turn:
            is_first = self._stage in (_Stage.UNANSWERED, _Stage.DEFERRED)
            if not is_first or self._source.type is discord.InteractionType.modal_submit:
                raise RefusedError("A form must be the first answer to a command or a click.")
            with platform_errors():
                if self._stage is _Stage.DEFERRED:
                    await self._notify(wording.FORM_TOO_LATE)
                else:
                    await self._source.response.send_modal(render_form(form))
                    self._stage = _Stage.CLOSED

    async def reject(self, field: str, problem: str) -> bool:
        """Discord closes a form when it is sent."""
        return False

    async def notify(self, card: Card) -> None:
        """Reply, but leave a clicked card in place so that the member can try again."""
        async with self._turn:
            with platform_errors():
                await self._notify(card)

    async def defer_in_time(self) -> None:
        await asyncio.sleep(DEFER_AFTER_SECONDS)
        async with self._turn:
            with log.failures("acknowledgement", PlatformError), platform_errors():
                await self._defer()

    async def finish(self) -> None:
        """Acknowledge silently if the bot had nothing to say."""
        async with self._turn:
            if self._stage in (_Stage.REPLIED, _Stage.CLOSED):
                return
            is_thinking = self._stage is _Stage.DEFERRED and not self._on_private_card
            with platform_errors():
                if self._stage is _Stage.UNANSWERED:
                    await self._source.response.defer(ephemeral=True)
                    # A command has no silent acknowledgement: it always shows "thinking".
                    is_thinking = self._source.type is discord.InteractionType.application_command
                self._stage = _Stage.CLOSED
                if is_thinking:
                    await self._source.delete_original_response()

    async def _reply(self, card: Card, files: Sequence[Attachment] = ()) -> None:
        if self._stage is _Stage.CLOSED:
            raise GoneError("This Discord interaction can take no further reply.")
        if files:
            # An upload can outlast the three seconds.
            await self._defer()
        rendered = render_card(card)
        if self._stage is not _Stage.UNANSWERED:
            await self._source.edit_original_response(attachments=render_files(files), **rendered)
        elif self._on_private_card:
            await self._source.response.edit_message(attachments=[], **rendered)
        else:
            await self._source.response.send_message(ephemeral=True, **rendered)
        self._stage = _Stage.REPLIED

    async def _notify(self, card: Card) -> None:
        if self._stage is _Stage.CLOSED:
            return
        if self._on_private_card and self._stage is not _Stage.REPLIED:
            await self._defer()
            await self._source.followup.send(ephemeral=True, **render_card(card))
        else:
            await self._reply(card)

    async def _defer(self) -> None:
        if self._stage is _Stage.UNANSWERED:
            # "Thinking" starts a new private reply; without it, edits go to the clicked card.
            await self._source.response.defer(ephemeral=True, thinking=not self._on_private_card)
            self._stage = _Stage.DEFERRED


def _to_interaction(source: discord.Interaction, responder: DiscordResponder) -> Interaction:
    return Interaction(
        id=str(source.id),
        community=_community_of(source),
        platform=NAME,
        channel_id=str(source.channel_id),
        member=to_member(source.user),
        responder=responder,
    )


def _community_of(source: discord.Interaction) -> Community | None:
    if source.is_user_integration() and not source.is_guild_integration():
        return Community(NAME, USER_INSTALLS)
    return to_community(source.guild_id) if source.guild_id else None
