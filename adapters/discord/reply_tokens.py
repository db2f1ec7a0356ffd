"""Changing a private reply later, from any process."""

from datetime import timedelta

import discord
from discord.http import handle_message_parameters
from discord.webhook.async_ import async_context

from adapters.discord.cards import render_card
from core.chat.card import Card
from core.chat.platform import ReplyToken
from core.errors import GoneError

_LIFETIME = timedelta(minutes=15)


def reply_token(interaction: discord.Interaction) -> ReplyToken:
    value = f"{interaction.application_id}:{interaction.token}"
    return ReplyToken(value, interaction.created_at + _LIFETIME)


async def edit_reply(client: discord.Client, token: ReplyToken, card: Card) -> None:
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
