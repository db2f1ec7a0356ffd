"""A review channel that refuses cards, with the sweep's part played by the test."""

from datetime import timedelta

import pytest

from bot.chat.delivery import send_card
from bot.features.review import jobs
from bot.jobs.tasks import JobContext
from core.chat.card import Card
from core.clock import now
from core.usage import Usage
from storage.cases import cards, changes
from storage.tables import Case, base
from tests.support.intake import intake_of, verdict_at
from tests.support.rows import set_channels
from tests.support.samples import STRIDENT, message


@pytest.fixture
async def platform(site):
    connection = site.connection()
    yield connection.platform
    await connection.close()


@pytest.fixture
async def sweep(site, database, platform, monkeypatch):
    """Opens three cases. `sweep()` lets a minute pass, and says how many cards were due."""
    await database.write(set_channels, site.community, site.review, [site.general])
    posts = [message(STRIDENT, str(number), community=site.community) for number in range(3)]
    details = {"reply_to": None, "model": "test", "prompt_version": "1", "usage": Usage()}
    for admission in await intake_of(database).admit(posts):
        verdict = verdict_at(9, 3)
        await database.write(changes.record_verdict, admission.post, verdict, **details)
    clock = [now()]
    for module in (jobs, base):
        monkeypatch.setattr(module, "now", lambda: clock[0])

    async def run():
        clock[0] += timedelta(minutes=1)
        due = await database.read(Case.first, site.community, 100, Case.needs_card)
        for case in due:
            await jobs.show_case(JobContext(database, platform, None, None), case)
        return len(due)

    return run


async def test_one_card_is_tried_each_minute_and_the_rest_follow_it(site, sweep):
    site.shut_out(site.review)
    assert [await sweep() for _ in range(3)] == [3, 1, 1]
    site.let_in(site.review)
    assert [await sweep() for _ in range(3)] == [1, 2, 0]
    assert len(site.cards_for(STRIDENT)) == 3


async def test_cards_in_a_deleted_former_channel_are_given_up(site, database, sweep):
    await sweep()
    site.delete_channel(site.review)

    def move_and_change(session):
        set_channels(session, site.community, site.other, [site.general])
        cards.redraw_all(session, site.community)

    await database.write(move_and_change)
    assert [await sweep() for _ in range(2)] == [3, 0]
    assert site.sent_to(site.other) == []


@pytest.mark.parametrize("site", ["slack"], indirect=True)
async def test_a_worker_that_stalled_in_a_send_takes_its_second_card_back(
    site, database, platform, sweep
):
    [as_it_was_read] = await database.read(Case.first, site.community, 1)
    await sweep()
    await send_card(database, platform, as_it_was_read, Card("A second card"))
    assert len(site.sent_to(site.review)) == 3 and not site.cards_for("A second card")
