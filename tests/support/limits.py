"""What the tests of faults, budgets and the backlog share."""

import asyncio
import time

import pytest

from bot.features.settings.notices import ENDED_TITLES, TITLES
from core.chat.message import Community
from storage.intake import receipts
from tests.support.rows import set_channels
from tests.support.samples import message

on_slack = pytest.mark.parametrize("chat", ["slack"], indirect=True)
NEIGHBOUR = Community("slack", "T-NEIGHBOUR")


def notices_in(cards, topic):
    titles = (TITLES[topic], ENDED_TITLES.get(topic, TITLES[topic]))
    return [card for card in cards if any(title in card for title in titles)]


async def counted(bot, community, **expected):
    deadline = time.monotonic() + 120
    while (totals := await bot.database.read(receipts.totals, community)) != expected:
        assert time.monotonic() < deadline, totals
        await asyncio.sleep(0.05)


async def post_next_door(bot, text, message_id="1"):
    await bot.database.write(set_channels, NEIGHBOUR, None, ["general"])
    await bot.on_message(message(text, message_id, community=NEIGHBOUR))
