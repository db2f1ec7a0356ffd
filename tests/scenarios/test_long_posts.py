from dataclasses import replace

import pytest

from core.chat.message import MAX_MESSAGE_CHARACTERS, MessageRef
from tests.support.samples import STRIDENT, eventually, message

pytestmark = pytest.mark.usefixtures("watching")


async def test_a_post_is_read_to_the_limit_and_cut_there(chat, bot):
    kept = "Hello." + STRIDENT.rjust(MAX_MESSAGE_CHARACTERS - len("Hello."))
    ref = MessageRef(chat.community, chat.id_of(chat.general), "10")
    await bot.on_message(replace(message(f"{kept} And more."), ref=ref))
    [case] = await eventually(bot.cases, 60)
    assert case.text == kept
    await eventually(chat.cards, 60)
