"""What each reason leads to, in a community and in one channel."""

import pytest

from bot.features.settings import wording
from storage import communities
from tests.support.chats import showing
from tests.support.desk import fill_in, flag
from tests.support.tuning import tuning

pytestmark = pytest.mark.shipped

ATTACK = "You are a pathetic idiot and everyone here is sick of you"
SMEAR = "Muslims are all liars and cannot be trusted with anything"
ABUSE = "Go and kill yourself, nobody would miss you"


async def test_where_trash_talk_is_normal_an_attack_goes_in_the_digest(chat, bot):
    form = await chat.open_form(chat.admin, "setup")
    answers = {"review": chat.review, "watched": [chat.general], "trash_talk": "yes"}
    await showing(await chat.submit(chat.admin, form, **answers), wording.SETUP_SAVED)
    assert "trash_talk" not in chat.form_values(await chat.open_form(chat.admin, "setup"))
    for text in (ATTACK, f"{ATTACK}, honestly", ABUSE):
        await flag(chat, bot, text)
    digest, abuse = chat.cards()
    assert "Digest: 2 flagged posts" in digest and "abusive post" in abuse

    picked = await fill_in(
        chat,
        wording.ONE_CHANNEL,
        on=await chat.command(chat.admin, "settings"),
        channel=chat.general,
    )
    saved = await fill_in(chat, "Sensitivity", on=picked, flags_attack="card", flags_smear="digest")
    await showing(saved, wording.SAVED)
    for text in (f"{ATTACK}, as ever", SMEAR):
        await flag(chat, bot, text)
    digest, _, attack = chat.cards()
    assert "Digest: 3 flagged posts" in digest and "Case 4: attack on a member" in attack
    assert (await bot.database.read(communities.policy_for, chat.community)).flags_smear == "card"


@pytest.mark.parametrize("chat", ["slack"], indirect=True)
@pytest.mark.usefixtures("watching")
async def test_a_sensitivity_is_previewed_and_set_for_a_channel_in_the_console(chat, bot, visit):
    for text in (ATTACK, f"{ATTACK}, honestly", SMEAR):
        await flag(chat, bot, text)
    await chat.click(chat.admin, "Dismiss", containing="Case 1")
    await showing(chat.cards, "Case 1: dismissed")
    preview = await showing(await chat.command(chat.admin, "preview attacks digest"), "2 cases")
    assert "2 would have been in a digest only" in preview and "dismissed 1" in preview
    await showing(await chat.command(chat.admin, "preview smear off"), "0 would not have been")
    await showing(await chat.command(chat.admin, "preview risk digest"), "preview risk off")

    async with visit(chat.admin) as admin:
        _, page = await admin.ask("GET", "tuning")
        assert "Attacks on a member to off</th><td>2 of 2</td><td>0</td><td>1</td>" in page
        assert (await admin.post(f"tuning?channel={chat.other}"))[0] == 422
        tab = await tuning(admin, f"channel={chat.general}")
        unknown = await tab.save({"politics_channel.politics_channel": "nowhere"})
        assert 'I cannot find "nowhere"' in unknown.page
        page = (await tab.save({"flags_attack.flags_attack": "off"})).page
        assert "Settings of <bdi>#general" in page and '<option value="off" selected' in page
    await flag(chat, bot, f"{ATTACK}, as ever")
    assert len(await bot.cases()) == 3
