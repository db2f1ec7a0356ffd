"""kill -9 at the worst moment of an action: it has arrived, and is not yet answered."""

import signal

import pytest

from bot.features.incidents import wording
from core.clock import now
from storage.tables import Digest
from tests.support import rows
from tests.support.samples import STRIDENT, THREAT

pytestmark = pytest.mark.faults


async def test_no_action_is_done_twice_and_slow_mode_is_undone(bot, sites):
    discord, slack = sites
    world = discord.server.world
    discord.server.empower(discord.admin)
    await bot.watch()
    for site in sites:
        await bot.write(
            lambda s, it=site: rows.choose(s, it.community, actions=True, incident_posts=2)
        )
        await site.post(THREAT)
        await site.post(STRIDENT, author=site.server.add_member("bob"))
    arrived = []

    async def killed_in(site, place, click):
        def kill(where):
            if where == place:
                arrived.append((site.name, place))
                bot.kill()

        site.server.on_send(kill)
        async with bot.running():
            await bot.connected()
            await bot.until(lambda: all(it.cards_for("Incident ") for it in sites))
            await click
            assert await bot.process.wait() == -signal.SIGKILL

    await killed_in(discord, "timeout", discord.fill_in("Time out", minutes="60"))
    await killed_in(
        discord, "slow mode", discord.fill_in(wording.SLOW_MODE, seconds="30", minutes="15")
    )
    await killed_in(slack, "deletion", slack.click("Delete post"))
    assert world.channels[discord.general]["rate_limit_per_user"] == 30

    def end_slow_mode(session):
        Digest.first(session, discord.community, 1)[0].slow_until = now()

    await bot.write(end_slow_mode)
    for site in sites:
        site.server.on_send(lambda where, name=site.name: arrived.append((name, where)))
    async with bot.running():
        await bot.until(lambda: world.channels[discord.general]["rate_limit_per_user"] == 0)
        for site in sites:
            await bot.until(lambda it=site: it.cards_for("the outcome is not known"))
        await bot.stop()
    # A kill may come before a card's turn, and that card then arrives from a later process.
    actions = [place for _, place in arrived if place not in (discord.review, slack.review)]
    assert actions == ["timeout", "slow mode", "deletion", "slow mode"]
    for site in sites:
        titles = [card.text.partition("\n")[0] for card in site.sent_to(site.review)]
        assert len(titles) == len(set(titles))
    assert [case.status for site in sites for case in await bot.cases(site)] == ["open"] * 4
