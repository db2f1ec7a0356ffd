"""The real `polquad run` process, against loopback servers for both platforms."""

import asyncio
import os
import signal
import sys
from contextlib import asynccontextmanager

import pytest

from adapters.models.local import catalogue
from adapters.models.local import model as local
from bot import wording
from bot.features.review import wording as review_wording
from bot.features.settings.wording import SETUP_SAVED
from tests.support.discord_server import DiscordServer
from tests.support.samples import REWRITE, STRIDENT, STRIDENT_LEFT
from tests.support.slack_server import SlackServer

pytestmark = pytest.mark.faults


@asynccontextmanager
async def polquad_run(settings, log):
    with log.open("wb") as output:
        process = await asyncio.create_subprocess_exec(
            *(sys.executable, "-m", "bot.cli", "run"),
            env=os.environ | {"POLQUAD_MONITOR_PORT": "0"} | settings,
            stdout=output,
            stderr=output,
        )
    try:
        yield process
    finally:
        if process.returncode is None:
            process.kill()
            await process.wait()
        print(log.read_text())


async def flag_on_discord(discord, timeout):
    await discord.wait_until_ready(timeout=timeout)
    setup = await discord.slash(discord.admin, discord.general, "polquad setup")
    saved = await discord.submit(setup, {"review": [discord.review], "watched": [discord.general]})
    await saved.reply(SETUP_SAVED)
    await discord.post(discord.admin, discord.general, STRIDENT)
    return await discord.wait_for_message(discord.review, STRIDENT, timeout=timeout)


async def flag_on_slack(slack, timeout):
    await slack.wait_until_connected(timeout=timeout)
    await slack.command(slack.admin, slack.general, "/polquad setup")
    form = await slack.wait_for_form(slack.admin)
    await slack.submit(form, review=slack.review, watched=[slack.general])
    await slack.wait_for_reply(slack.admin, SETUP_SAVED)
    await slack.post(slack.admin, slack.general, STRIDENT_LEFT)
    return await slack.wait_for_message(slack.review, STRIDENT_LEFT, timeout=timeout)


@pytest.fixture
async def servers(environment):
    async with DiscordServer() as discord, SlackServer() as slack:
        for server in (discord, slack):
            server.admin = server.add_member("admin", admin=True)
            server.general = server.add_channel("general")
            server.review = server.add_channel("review", private=True)
        yield discord, slack
        assert not discord.violations


async def cards_with_rewrites(servers, model_settings, log, timeout):
    discord, slack = servers
    async with polquad_run(discord.environment | slack.env | model_settings, log) as process:
        cards = [await flag_on_discord(discord, timeout), await flag_on_slack(slack, timeout)]
        await slack.wait_for(
            lambda: not any(review_wording.REWRITE_WAITING in card.text for card in cards), timeout
        )
        for card in cards:
            print(card.text, end="\n\n")
        process.send_signal(signal.SIGTERM)
        assert await asyncio.wait_for(process.wait(), timeout) == 0

    logged = log.read_text()
    for unwanted in ("traitors", "crooks", discord.token, slack.bot_token, "Traceback", "ERROR"):
        assert unwanted not in logged
    return cards


async def test_a_strident_post_on_each_platform_becomes_a_card(servers, llm, tmp_path):
    cards = await cards_with_rewrites(servers, llm.env, tmp_path / "log", timeout=120)
    assert all(REWRITE in card.text for card in cards)


@pytest.mark.engine
async def test_the_same_on_the_embedded_model(servers, tmp_path):
    """A model this small seldom writes a faithful rewrite, so a card may say that it has none."""
    weights = await local.fetched(catalogue.TINY)
    settings = {"POLQUAD_MODEL": "local", "POLQUAD_MODEL_FILE": str(weights)}
    cards = await cards_with_rewrites(
        servers, settings | {"POLQUAD_MAX_REWRITES": "1"}, tmp_path / "log", timeout=600
    )
    endings = (wording.REWRITE, review_wording.REWRITE_FAILED, *wording.NO_REWRITE.values())
    assert all(any(ending in card.text for ending in endings) for card in cards)


async def test_one_platform_carries_on_when_the_other_refuses_us(servers, llm, tmp_path):
    discord, slack = servers
    settings = discord.environment | slack.env | llm.env | {"DISCORD_TOKEN": "revoked"}
    async with polquad_run(settings, tmp_path / "log") as process:
        await flag_on_slack(slack, timeout=120)
        process.send_signal(signal.SIGINT)
        assert await asyncio.wait_for(process.wait(), 60) == 0
    assert "The other platform carries on" in (tmp_path / "log").read_text()
