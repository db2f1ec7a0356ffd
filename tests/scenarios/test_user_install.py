"""`/neutralize` as an app that a person adds to their own Discord account."""

from dataclasses import replace

import discord
import pytest

from adapters.discord.client import DiscordClient
from adapters.discord.sessions import Sessions
from bot.features.neutralize import routes
from core.chat.message import USER_INSTALLS
from storage import communities
from tests.support.chats import showing
from tests.support.desk import flag, suggest, take_messages
from tests.support.samples import REWRITE, STRIDENT

pytestmark = pytest.mark.parametrize("chat", ["discord"], indirect=True)


@pytest.mark.parametrize("is_on", [False, True])
async def test_only_neutralize_is_offered_and_only_behind_the_switch(chat, bot, is_on):
    tree = DiscordClient(bot, Sessions(), user_install=is_on).tree
    registered = [command.to_dict(tree) for command in tree.get_commands()]
    offered = [each["name"] for each in registered if 1 in each["integration_types"]]
    assert offered == ["neutralize"] * is_on


async def test_it_answers_within_the_limits_and_never_posts(chat, bot, monkeypatch):
    monkeypatch.setattr(discord.Interaction, "is_user_integration", lambda _: True)
    monkeypatch.setattr(discord.Interaction, "is_guild_integration", lambda _: False)
    monkeypatch.setattr(routes, "REWRITES", replace(routes.REWRITES, uses=1))
    answer = await chat.neutralize(chat.alice, STRIDENT)
    await showing(answer, REWRITE)
    assert "Post" not in answer.buttons()
    await showing(await chat.neutralize(chat.alice, STRIDENT), "reached the limit")
    await showing(await chat.command(chat.admin, "queue"), "only inside a server")
    known = await bot.database.read(communities.known)
    assert USER_INSTALLS in [row.community_id for row in known]


@pytest.mark.usefixtures("watching")
async def test_a_member_who_has_the_app_can_appeal_from_a_direct_message(chat, bot, monkeypatch):
    monkeypatch.setattr(discord.Interaction, "is_user_integration", lambda it: not it.guild_id)
    await take_messages(chat, bot, chat.alice)
    await flag(chat, bot)
    await suggest(chat)
    await chat.click(chat.alice, "This is wrong", on=chat.directs(chat.alice))
    await showing(chat.cards, "appealed")
