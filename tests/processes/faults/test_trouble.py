"""The real process, while a platform or the disk is in trouble."""

import asyncio
import itertools
import resource

import pytest

from storage.tables import Outcome, PostState
from tests.support.chat_process import PATIENCE_SECONDS
from tests.support.samples import CHAT, REWRITE, STRIDENT

pytestmark = pytest.mark.faults

_numbers = itertools.count()


async def post_strident(site, count=1):
    texts = [f"{STRIDENT} Number {next(_numbers)}." for _ in range(count)]
    for text in texts:
        await site.post(text)
    return texts


async def one_card_each(bot, site, texts):
    def are_complete():
        return all(any(REWRITE in card.text for card in site.cards_for(text)) for text in texts)

    await bot.until(are_complete)
    assert [len(site.cards_for(text)) for text in texts] == [1] * len(texts)


async def carries_on(bot, site):
    await one_card_each(bot, site, await post_strident(site))


async def rewritten(bot, site, count):
    async with asyncio.timeout(PATIENCE_SECONDS):
        while sum(bool(case.rewrite) for case in await bot.cases(site)) < count:
            await asyncio.sleep(1)


def complaints(bot):
    lines = bot.logged(" WARNING ") + bot.logged(" ERROR ")
    # discord.py takes a heartbeat that is answered very fast for a late one.
    return [line for line in lines if " discord.gateway: " not in line]


async def test_a_dropped_gateway_loses_nothing_and_stops_only_its_own_platform(bot, sites):
    discord, slack = sites
    await bot.watch()
    async with bot.running():
        # By then the catch-up of the start is over.
        for site in sites:
            await carries_on(bot, site)
        discord.server.gateway.is_down = True
        await discord.drop()
        missed = await post_strident(discord, 2)
        await carries_on(bot, slack)
        await bot.until(lambda: bot.logged("connection to Discord was lost"))
        discord.server.gateway.is_down = False
        await one_card_each(bot, discord, missed)

        with slack.server.holding("apps.connections.open"):
            await slack.drop()
            missed = await post_strident(slack, 2)
            await carries_on(bot, discord)
            await bot.until(lambda: bot.logged("connection to Slack was lost"))
        await one_card_each(bot, slack, missed)
        await bot.stop()

    assert len(bot.logged("connection to Discord was lost")) == 1
    assert len(bot.logged("connection to Slack was lost")) == 1
    assert len(complaints(bot)) == len({line[20:] for line in complaints(bot)})


async def test_cards_wait_for_a_permission_or_a_new_review_channel(bot, sites):
    for site in sites:
        site.spare = site.server.add_channel("spare", private=True)
    await bot.watch()
    async with bot.running():
        await bot.connected()
        waiting = {}
        for site, other in (sites, sites[::-1]):
            before = len(await bot.cases(site))
            site.shut_out(site.review)
            waiting[site] = await post_strident(site, 3)
            await rewritten(bot, site, before + 3)
            await bot.until(lambda site=site: bot.logged(f"Cards for {site.name}"))
            await carries_on(bot, other)
            assert not any(map(site.cards_for, waiting[site]))
            site.let_in(site.review)
        for site in sites:
            await one_card_each(bot, site, waiting[site])
        assert len(complaints(bot)) == 2

        for site in sites:
            before = len(await bot.cases(site))
            site.delete_channel(site.review)
            waiting[site] = await post_strident(site, 3)
            await rewritten(bot, site, before + 3)
            site.review = site.spare
            await site.choose_channels(site.review, [site.general])
        for site in sites:
            await one_card_each(bot, site, waiting[site])
        await bot.stop()

    assert all("/polquad status" in line for line in complaints(bot))
    assert len(complaints(bot)) <= 4


@pytest.mark.skipif(not hasattr(resource, "prlimit"), reason="needs Linux")
async def test_a_full_disk_is_reported_once_and_loses_nothing(bot, sites, llm):
    discord, slack = sites
    await bot.watch()
    async with bot.running():
        await bot.connected()
        [text] = await post_strident(discord)
        await one_card_each(bot, discord, [text])
        [doomed] = discord.server.world.history(discord.general)

        # The disk fills up while jobs are under way.
        llm.latency_seconds = 0.3
        texts = {site: await post_strident(site, 2) for site in sites}
        await bot.until(lambda: all(site.cards_for(texts[site][0]) for site in sites))
        room = resource.prlimit(bot.process.pid, resource.RLIMIT_FSIZE)
        resource.prlimit(bot.process.pid, resource.RLIMIT_FSIZE, (0, room[1]))
        llm.latency_seconds = 0

        chat = {site: [await site.post(CHAT) for _ in range(20)] for site in sites}
        for site in sites:
            texts[site] += await post_strident(site, 2)
        await discord.server.delete(doomed)
        await bot.until(lambda: bot.logged("disk is full"))
        # Time for every retry and for the heartbeat to fail too.
        for site in sites * 10:
            await site.ask_for_status()
            await asyncio.sleep(1)
        assert not any(slack.deliveries[ts].acknowledged for ts in chat[slack])

        resource.prlimit(bot.process.pid, resource.RLIMIT_FSIZE, room)
        for site in sites:
            await one_card_each(bot, site, texts[site])
        await bot.until(lambda: all(each.acknowledged for each in slack.deliveries.values()))
        await bot.stop()

    for site in sites:
        outcomes = await bot.outcomes(site)
        assert {outcomes[post_id] for post_id in chat[site]} == {Outcome.SCREENED}
    assert (await bot.cases(discord))[0].post_state is PostState.DELETED
    assert len(bot.logged("disk is full")) == 1
    assert len(complaints(bot)) <= 4
