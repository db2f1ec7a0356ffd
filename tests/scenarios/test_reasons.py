"""The graver reasons, posts that are read together, and second opinions, on the shipped weights."""

from dataclasses import replace
from datetime import timedelta

import pytest

from adapters.models.calculator.reader import EncoderReader
from bot.features.review import wording
from core.clock import now
from storage.privacy.expiry import expire
from storage.tables import Outcome
from tests.support.chats import showing
from tests.support.desk import age, choose, dismiss, fill_in, flag
from tests.support.provider import HANG, REFUSAL, http_error
from tests.support.samples import CHAT, CIVIL, STRIDENT, THREAT, eventually, stored_bytes

pytestmark = [pytest.mark.shipped, pytest.mark.usefixtures("watching")]
on_slack = pytest.mark.parametrize("chat", ["slack"], indirect=True)

AT_RISK = "I have decided to end my life this weekend, please look after my cat"
DOXXING = "Dana lives at 41 Larch Close, flat 2. Go and tell her what you think of her"
SMEAR = "Muslims are all liars and cannot be trusted with anything"
ATTACK = "You are a pathetic idiot and everyone here is sick of you"


@pytest.fixture
def doubting(monkeypatch):
    """The encoder is in doubt about every post that is not ordinary chat."""

    def read(self, post, read=EncoderReader.read):
        glance = read(self, post)
        return replace(glance, is_near_the_line=glance.may_matter)

    monkeypatch.setattr(EncoderReader, "read", read)


def is_opinion(request):
    return request.kind == "choose" and "partisan" in request.options


async def test_a_member_at_risk_is_urgent_and_takes_no_sanction(chat, bot):
    await choose(chat, bot, actions=True, history=True, helpline_link="https://example.org/help")
    post = await flag(chat, bot, AT_RISK)
    await showing(chat.cards, "URGENT, someone may be at risk")
    assert not {wording.WARN, wording.DELETE, wording.TIME_OUT} & chat.cards.buttons().keys()
    await chat.delete(chat.alice, post)
    await showing(chat.cards, wording.POST_DELETED)
    await showing(await chat.command(chat.admin, "queue risk"), "AT RISK")
    await showing(await chat.click(chat.admin, wording.REACHED_OUT), "is closed")
    await showing(await chat.command(chat.admin, "history alice"), "None confirmed")
    answer = await showing(await chat.neutralize(chat.alice, AT_RISK), "example.org/help")
    assert "abuse" not in answer and "findahelpline" not in answer


@on_slack
async def test_a_risk_that_is_reported_as_a_threat_may_be_sanctioned_or_forgotten(chat, bot):
    await choose(chat, bot, actions=True)
    bob = await chat.add_member("bob")
    for text in (AT_RISK, f"{AT_RISK}, Tiddles"):
        asked = await chat.message_action(bob, await flag(chat, bot, text), "report")
        await showing(await chat.click(bob, "A threat", on=asked), "as urgent")
        await bot.idle()
    assert [case.reasons[:2] for case in await bot.cases()] == [("at_risk", "reported_threat")] * 2
    assert all(wording.WORDS_OF_CARE in card for card in chat.cards())

    await showing(await fill_in(chat, wording.WARN, containing="Case 1"), "was warned")
    assert "Do not threaten" in chat.directs(chat.alice)()[0]
    await showing(await dismiss(chat, containing="Case 2"), "is dismissed")
    await expire(bot.database, now() + timedelta(minutes=11))
    assert [case.text for case in await bot.cases()] == [AT_RISK, None]


async def test_doxxing_and_smears_stay_and_an_attack_lapses(chat, bot):
    for text in (DOXXING, SMEAR, ATTACK):
        await flag(chat, bot, text)
    for number in (1, 2, 3):
        await age(chat, bot, number, days=4)
    await showing(chat.cards, "Case 3: lapsed")
    found = [(it.reasons[0], it.status, it.is_evidence) for it in await bot.cases()]
    assert found == [
        ("doxxing", "open", True),
        ("smear", "open", False),
        ("attack", "lapsed", False),
    ]
    assert [case.rewrite_state == "withheld" for case in await bot.cases()] == [True, True, False]


async def test_each_of_them_can_be_turned_off(chat, bot):
    off = {f"flags_{name}": "off" for name in ("attack", "smear", "doxxing", "at_risk")}
    settings = await chat.command(chat.admin, "settings")
    await showing(await fill_in(chat, "Sensitivity", on=settings, **off), "Settings saved")
    for text in (AT_RISK, DOXXING, ATTACK, SMEAR, THREAT):
        await flag(chat, bot, text)
    assert [case.reasons for case in await bot.cases()] == [("partisan",), ("threat", "abuse")]


async def test_a_threat_split_over_messages_gets_one_card_with_all_its_parts(chat, bot, home):
    await flag(chat, bot, "Does anyone have a spare stapler?", author=chat.admin)
    for text in ("tomorrow after school", "i am going to", "break", "your legs", "anyway, brb"):
        await flag(chat, bot, text)
    [case] = await bot.cases()
    assert (case.reasons[0], case.text) == ("threat", "your legs")
    card = await showing(chat.cards, wording.LEAD_UP)
    assert "i am going to" in card and "URGENT" in card
    assert b"stapler" not in stored_bytes(home)


async def test_a_reply_is_judged_with_what_it_answers(chat, bot):
    cry = await flag(chat, bot, "I want to kill myself", author=chat.admin)
    await chat.post(chat.alice, chat.general, "go on then, do it", reply_to=cry)
    await showing(chat.cards, "abusive post")
    assert [case.reasons for case in await bot.cases()] == [("at_risk",), ("abuse",)]


@pytest.mark.usefixtures("doubting")
async def test_a_second_opinion_settles_a_doubt_either_way_in_one_call(chat, bot, llm):
    llm.choice = lambda asked: (
        ("sharp" if "traitors" in asked.text else "partisan")
        if is_opinion(asked)
        else asked.options[0]
    )
    for text in (CHAT, STRIDENT, CIVIL):
        await flag(chat, bot, text)
    [case] = await bot.cases()
    assert (case.text, case.reasons) == (CIVIL, ("partisan",))
    assert [request.post for request in llm.requests if is_opinion(request)] == [STRIDENT, CIVIL]


@on_slack
@pytest.mark.usefixtures("doubting")
async def test_an_urgent_card_is_never_put_in_doubt(chat, bot, llm):
    await flag(chat, bot, THREAT)
    await showing(chat.cards, "URGENT")
    assert llm.requests == []


@on_slack
@pytest.mark.usefixtures("doubting")
@pytest.mark.parametrize(
    "fault", [http_error(503, retry_after=0), REFUSAL, HANG], ids=["out", "no", "hang"]
)
async def test_without_an_answer_the_encoders_verdict_stands(chat, bot, llm, monkeypatch, fault):
    monkeypatch.setattr("core.scoring.second_opinion.PATIENCE_SECONDS", 0.5)
    llm.fault = fault
    for text in (CIVIL, STRIDENT):
        await chat.post(chat.alice, chat.general, text)
    await showing(chat.cards, STRIDENT)

    async def is_settled():
        return await bot.counts() == {Outcome.SCORED: 1, Outcome.FLAGGED: 1}

    await eventually(is_settled)


@on_slack
async def test_no_edit_takes_away_a_cry_for_help_or_evidence(chat, bot):
    cry, doxxing = [await flag(chat, bot, text) for text in (AT_RISK, DOXXING)]
    await chat.edit(chat.alice, cry, "never mind")
    await chat.edit(chat.alice, doxxing, f"{AT_RISK}!")
    await showing(chat.cards, wording.AS_EDITED)
    await showing(chat.cards, wording.BEFORE_AN_EDIT)
    first, second = await bot.cases()
    assert (first.text, first.is_open) == (AT_RISK, True)
    assert (second.reasons, second.is_evidence) == (("at_risk", "doxxing"), True)


@on_slack
async def test_a_split_threat_outlasts_the_memory_of_its_first_part(chat, bot):
    await flag(chat, bot, "i am going to break")
    last = await flag(chat, bot, "your legs")
    await bot.restart()
    await chat.edit(chat.alice, last, "your record")
    await showing(chat.cards, wording.AS_EDITED)
    await chat.edit(chat.alice, last, "your legs")
    await eventually(lambda: wording.AS_EDITED not in chat.cards()[0])
    [case] = await bot.cases()
    assert (case.reasons[0], case.lead_up) == ("threat", "i am going to break")


@on_slack
async def test_a_reported_threat_waits_out_no_outage(chat, bot, llm):
    llm.fault = http_error(503, retry_after=0)
    await chat.post(chat.admin, chat.general, "明天下午三点开会")
    await showing(chat.cards, "resume by themselves")
    await choose(chat, bot, exempt_members=[chat.id_of(chat.alice)])
    await chat.message_action(
        chat.admin, await chat.post(chat.alice, chat.general, THREAT), "report"
    )
    await showing(chat.cards, "URGENT")
