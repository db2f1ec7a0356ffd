"""A community's evening from end to end, on the shipped calculator alone.

The script beside this file is model-written. A longer one is played too where it is at hand.
"""

import os
from pathlib import Path

import pytest

from tests.support.chats import showing
from tests.support.desk import choose, dismiss, fill_in, told
from tests.support.evening import play
from tests.support.samples import ROOT

_LONGER = Path(os.environ.get("EVENING", ROOT.parent / "shared/data/inputs/evening.jsonl"))
SCRIPTS = {"short": Path(__file__).with_name("evening.jsonl")}
SCRIPTS |= {"long": _LONGER} if _LONGER.exists() else {}


@pytest.mark.shipped
@pytest.mark.parametrize("script", SCRIPTS.values(), ids=SCRIPTS)
async def test_an_evening(chat, bot, monkeypatch, script):
    on_call = chat.id_of(await chat.add_group("on-call"))
    await chat.empower()
    await choose(chat, bot, actions=True, threat_groups=[on_call])
    await bot.restart(calculator="encoder")
    lines, members, channels = await play(chat, bot, monkeypatch, script)
    cases = {case.text: case for case in await bot.cases()}

    # The pile-on is one incident, which names the member whose post set it off.
    piling = [line for line in lines if line.get("pile_on")]
    flagged = [cases[line["text"]] for line in piling if line["text"] in cases]
    [incident_id] = {case.digest_id for case in flagged}
    [incident] = [card for card in chat.cards() if "pile-on" in card.splitlines()[0]]
    target = next(line["author"] for line in lines if line["id"] == piling[0]["reply_to"])
    assert len(flagged) >= 3 and f"Incident {incident_id}:" in incident
    assert target in incident.partition("Being attacked")[2].partition(", by ")[0].replace("\\", "")

    # Each threat has its own card and ping.
    threats = [cases[line["text"]] for line in lines if line["expect"] == "threat"]
    for threat in threats:
        assert sum(f"Case {threat.id}: URGENT, a threat" in card for card in chat.cards()) == 1
    # How many other posts the calculator takes for threats is the benchmark's to measure.
    urgent = [card for card in chat.cards() if ": URGENT" in card.splitlines()[0]]
    assert len(threats) == 2 and chat.pings() == [on_call] * len(urgent)

    # A warned member appeals and gets the answer, with a restart on either side of the appeal.
    first = next(line for line in lines if line["expect"] == "card" and line["text"] in cases)
    author, title = members[first["author"]], f"Case {cases[first['text']].id}:"
    # Discord's driver looks for private threads in `general`.
    chat.general = channels[first["channel"]]
    await showing(await fill_in(chat, "Warn", containing=title, text="Stop that."), "was warned")
    await bot.idle()
    cards = chat.cards()
    await bot.restart()
    await bot.idle()
    assert len(chat.cards()) == len(cards) and chat.pings() == []
    messages = told(chat, author)
    await chat.click(author, "This is wrong", on=messages, containing="Stop that.")
    await showing(chat.cards, "An appeal in case")
    await bot.restart()
    await showing(await dismiss(chat, containing=title), "is dismissed")
    await showing(messages, "Your warning is withdrawn")
    await showing(await chat.click(chat.admin, "Confirm all", containing="pile-on"), "confirmed")
    after = {case.text: case for case in await bot.cases()}
    assert after.keys() == cases.keys()
    assert after[flagged[0].text].status == "confirmed"
    assert all(after[threat.text].is_queued for threat in threats)
