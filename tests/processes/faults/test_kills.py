"""kill -9, again and again, while both platforms are busy."""

import asyncio
import itertools
import os
import random
import signal
from collections import Counter
from dataclasses import dataclass

import pytest

from core.chat.policy import Mode
from storage.communities import members
from storage.intake import receipts
from storage.tables import Outcome, SuggestionState
from tests.support.chat_process import PATIENCE_SECONDS
from tests.support.samples import CHAT, CIVIL, REWRITE, STRIDENT

pytestmark = pytest.mark.faults

# Ten meet each moment on each platform.
KILLS = int(os.environ.get("POLQUAD_TEST_KILLS", 10))
SEED = int(os.environ.get("POLQUAD_TEST_SEED", 5))
POSTS_PER_KILL = 50
# A send that has arrived but is not yet answered is the worst moment, and too short to hit blind.
MOMENTS = ("connecting", "working", "card", "connecting", "nudge")


@dataclass
class Post:
    id: str
    text: str
    author: str
    outcome: Outcome


class Crowd:
    """Posts on both sites. Each strident post has its own author, who takes direct messages."""

    def __init__(self, sites, chance):
        self.posts = {site: [] for site in sites}
        self._chance = chance
        self.plan = []
        for number in range(KILLS * POSTS_PER_KILL // 10):
            one, other = sites[number % 2], sites[1 - number % 2]
            ten = [
                (one, STRIDENT, Outcome.FLAGGED, one.server.add_member(f"author{number}")),
                (other, CIVIL, Outcome.SCORED, other.alice),
                *[(site, CHAT, Outcome.SCREENED, site.alice) for site in sites * 4],
            ]
            self.plan += chance.sample(ten, len(ten))
        self._next = enumerate(self.plan)

    def opt_in(self, session):
        for site, _, _, author in self.plan:
            members.set_opt_in(session, site.community, author, members.OptIn.IN)

    async def post(self, count, *, most_seconds_apart=0.0):
        for number, (site, text, outcome, author) in itertools.islice(self._next, count):
            text = text if outcome is Outcome.SCREENED else f"{text} Number {number}."
            self.posts[site].append(
                Post(await site.post(text, author=author), text, author, outcome)
            )
            await asyncio.sleep(self._chance.uniform(0, most_seconds_apart))


async def live_and_die(bot, llm, crowd, moment, *, site, delay):
    """A kill in a send waits for one on `site`. Any other comes after `delay`."""

    def kill_in_the_send(channel_id):
        if moment == ("card" if channel_id == site.review else "nudge"):
            bot.kill()

    await crowd.post(10)
    calls = len(llm.requests)
    async with bot.running():
        await bot.connected()
        await redeliver_some(bot.sites[1])
        await crowd.post(10)
        if moment != "connecting":
            await bot.until(lambda: len(llm.requests) > calls)
        site.server.on_send(kill_in_the_send)
        posting = asyncio.create_task(crowd.post(POSTS_PER_KILL - 20, most_seconds_apart=0.1))
        if moment in ("connecting", "working"):
            await asyncio.sleep(delay)
            bot.kill()
        assert await asyncio.wait_for(bot.process.wait(), PATIENCE_SECONDS) == -signal.SIGKILL
        await posting
    site.server.on_send(lambda channel_id: None)


async def redeliver_some(slack):
    """Slack tries again for a few minutes. The other half is left to the catch-up."""
    for delivery in [each for each in slack.deliveries.values() if not each.acknowledged][-20::2]:
        slack.deliveries[delivery.ts] = await slack.server.redeliver(delivery)


async def is_finished(bot, crowd):
    assert bot.process.returncode is None, "The bot stopped by itself."
    for site, posts in crowd.posts.items():
        outcomes = await bot.outcomes(site)
        if len(outcomes) < len(posts) or Outcome.WAITING in outcomes.values():
            return False
        for case in await bot.cases(site):
            if case.needs_rewrite or case.owes_author or case.version > case.shown_version:
                return False
    return True


async def test_every_post_ends_in_one_outcome_with_one_card_and_at_most_one_nudge(bot, sites, llm):
    (discord, slack), chance = sites, random.Random(SEED)
    crowd = Crowd(sites, chance)
    await bot.watch(Mode.NUDGE)
    await bot.write(crowd.opt_in)
    for kill in range(KILLS):
        moment, site = MOMENTS[kill % len(MOMENTS)], sites[kill % 2]
        await live_and_die(bot, llm, crowd, moment, site=site, delay=chance.uniform(0, 2))
        discord.server.forget_nonces()
        acknowledged = {ts for ts, delivery in slack.deliveries.items() if delivery.acknowledged}
        assert acknowledged <= set(await bot.outcomes(slack))

    async with bot.running(), asyncio.timeout(2 * PATIENCE_SECONDS):
        while not await is_finished(bot, crowd):
            await asyncio.sleep(1)
        await bot.stop()

    nudges = Counter()
    for site, posts in crowd.posts.items():
        assert await bot.outcomes(site) == {post.id: post.outcome for post in posts}
        totals = await bot.read(receipts.totals, site.community)
        assert +totals == Counter(post.outcome for post in posts)
        flagged = {post.id: post for post in posts if post.outcome is Outcome.FLAGGED}
        cases = await bot.cases(site)
        assert sorted(case.ref.id for case in cases) == sorted(flagged)
        for case in cases:
            post = flagged[case.ref.id]
            [card] = site.cards_for(post.text)
            assert REWRITE in card.text
            sent = len(site.directs(post.author))
            assert sent in {SuggestionState.DIRECT: [1], SuggestionState.UNCERTAIN: [0, 1]}.get(
                case.suggestion_state, []
            )
            nudges[case.suggestion_state.value, sent] += 1
    # A kill can interrupt one nudge on each platform.
    assert nudges["uncertain", 0] + nudges["uncertain", 1] <= 2 * KILLS
    assert nudges["uncertain", 1] >= KILLS // len(MOMENTS)
    print(f"{KILLS} kills, {len(crowd.plan)} posts. Nudges: {dict(nudges)}")
