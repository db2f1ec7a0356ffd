"""Events that cannot be stored at once."""

import pytest

from bot.features.flagging import listener
from bot.live_path import Intake
from storage.db.outage import DiskFullError
from tests.bot.features.flagging.ear import Ear
from tests.support.rows import set_channels
from tests.support.samples import CHAT, eventually


@pytest.fixture
async def ear(site, database):
    await database.write(set_channels, site.community, site.review, [site.general])
    async with Ear(site, database).listening() as listening:
        await listening.catch_up()
        yield listening


@pytest.fixture
def disk(monkeypatch):
    class Disk:
        is_full = True
        refusals = 0

    async def admit_if_there_is_room(intake, messages):
        if Disk.is_full:
            Disk.refusals += 1
            raise DiskFullError("The disk is full.")
        if any("poison" in message.text for message in messages):
            raise ValueError
        return await admit(intake, messages)

    admit = Intake.admit
    monkeypatch.setattr(Intake, "admit", admit_if_there_is_room)
    return Disk


async def test_events_wait_for_room_and_those_turned_away_are_caught_up(
    site, ear, disk, monkeypatch, caplog
):
    monkeypatch.setattr(listener, "MOST_WAITING", 4)
    posted = [await site.post(CHAT)]
    await eventually(lambda: disk.refusals > 1)
    posted += [await site.post(CHAT) for _ in range(9)]
    await eventually(lambda: ear.listener.refused[site.community] == 5)
    assert not any(each.acknowledged for each in getattr(site, "deliveries", {}).values())

    disk.is_full = False
    await ear.listener.drain()
    assert await ear.stored() == set(posted[:5])
    posted.append(await ear.hear())
    await ear.catch_up()

    assert await ear.stored() == set(posted)
    assert [
        record.getMessage()[:16] for record in caplog.records if record.levelname == "ERROR"
    ] == [
        "The disk is full",
        "4 events wait to",
    ]


async def test_one_bad_event_does_not_take_its_batch_with_it(site, ear, disk, monkeypatch):
    monkeypatch.setattr(listener, "MOST_WAITING", 3)
    first = await site.post(CHAT)
    await eventually(lambda: disk.refusals)
    before, _, after, _ = [await site.post(text) for text in (CHAT, "poison", CHAT, "one too many")]
    await eventually(lambda: ear.listener.is_overrun)
    disk.is_full = False
    await ear.listener.drain()
    assert await ear.stored() == {first, before, after}
