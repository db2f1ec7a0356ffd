"""The real `polquad run` on both platforms, taken through each of the provider's faults in turn."""

import asyncio
import itertools
import json
import sys
import time

import pytest

from bot.features.settings.notices import ENDED_TITLES, TITLES
from storage.tables import Topic
from tests.support.chat_process import PATIENCE_SECONDS, BotProcess
from tests.support.chat_sites import SITES
from tests.support.limits import notices_in
from tests.support.provider import BROKEN_JSON, HANG, REFUSAL, http_error
from tests.support.samples import REWRITE, STRIDENT

pytestmark = pytest.mark.faults

OUT, BACK = TITLES[Topic.PROVIDER], ENDED_TITLES[Topic.PROVIDER]
RETRY_AFTER_SECONDS = 2
FAULTS = {
    "rate limit": http_error(429, retry_after=RETRY_AFTER_SECONDS),
    "is down": http_error(500),
    "did not answer in time": HANG,
    "refused the text": REFUSAL,
    "not in the format": BROKEN_JSON,
    "no valid API key": http_error(401),
}
QUICK = {"POLQUAD_TIMEOUT_SECONDS": "12", "POLQUAD_PASSES": "1", "POLQUAD_AGENTS": "AL"}

_numbers = itertools.count()


@pytest.fixture
async def sites():
    async with SITES["discord"]().opened() as discord, SITES["slack"]().opened() as slack:
        yield discord, slack


async def post(site, words=""):
    text = f"{STRIDENT} {words}Number {next(_numbers)}."
    return text, await site.post(text)


async def rewritten(bot, site, text):
    await bot.until(lambda: any(REWRITE in card.text for card in site.cards_for(text)))
    [card] = site.cards_for(text)
    return card.text


def notices(site):
    return notices_in([card.text for card in site.sent_to(site.review)], Topic.PROVIDER)


async def told(bot, incidents, *words):
    """Every community has one card for each incident so far, and the last one says this."""

    def says_so(site):
        return any(all(each in card for each in words) for card in notices(site)[incidents - 1 :])

    await bot.until(lambda: all(map(says_so, bot.sites)))
    assert [len(notices(site)) for site in bot.sites] == [incidents] * len(bot.sites)


async def retry(home, environment):
    process = await asyncio.create_subprocess_exec(
        *(sys.executable, "-m", "bot.cli", "retry", "--json", "--home", str(home)),
        env=environment,
        stdout=asyncio.subprocess.PIPE,
    )
    output, _ = await asyncio.wait_for(process.communicate(), PATIENCE_SECONDS)
    assert process.returncode == 0
    return [json.loads(line) for line in output.splitlines()]


async def rides_out_each_fault(bot, llm):
    turns = zip(FAULTS.items(), itertools.cycle(bot.sites))
    for incident, ((words, fault), site) in enumerate(turns, 1):
        arrivals = []
        llm.fault = lambda _, fault=fault, at=arrivals: at.append(time.monotonic()) or fault
        text, post_id = await post(site)
        await told(bot, incident, OUT, words)
        assert (await bot.outcomes(site))[post_id] == "waiting"
        llm.fault = None
        await rewritten(bot, site, text)
        await told(bot, incident, BACK)
        if words == "rate limit":
            gaps = [later - earlier for earlier, later in itertools.pairwise(arrivals)]
            assert min(gaps) >= RETRY_AFTER_SECONDS


async def fails_only_the_texts_at_fault(bot, llm, site):
    poisons = {"Crash": http_error(500), "Stall": HANG, "Refuse": REFUSAL, "Garble": BROKEN_JSON}
    llm.fault = lambda request: next((f for w, f in poisons.items() if w in request.text), None)
    poisoned = [await post(site, f"{word} ") for word in poisons]
    text, _ = await post(site)
    await rewritten(bot, site, text)
    async with asyncio.timeout(PATIENCE_SECONDS):
        while "waiting" in (outcomes := await bot.outcomes(site)).values():
            await asyncio.sleep(0.5)
    assert [outcomes[post_id] for _, post_id in poisoned] == ["failed"] * len(poisons)
    assert len(notices(site)) == len(FAULTS)
    llm.fault = None
    return [text for text, _ in poisoned]


async def test_work_survives_every_fault_and_moves_to_a_fallback(
    sites, home, llm, spare, environment
):
    discord, slack = sites
    bot = BotProcess(sites, home, llm.env | QUICK)
    await bot.watch()
    async with bot.running():
        await bot.connected()
        await rewritten(bot, slack, (await post(slack))[0])
        await rides_out_each_fault(bot, llm)
        failed = await fails_only_the_texts_at_fault(bot, llm, discord)
        retried = await retry(home, dict(environment) | llm.env | QUICK)
        assert [line["outcome"] for line in retried] == ["flagged"] * len(failed)

        llm.fault = http_error(402)
        waiting, _ = await post(slack)
        await told(bot, len(FAULTS) + 1, OUT, "needs payment")
        await bot.stop()

    fallback = {"POLQUAD_FALLBACK_MODEL": "openai/spare", "POLQUAD_FALLBACK_API_BASE": spare.url}
    again = BotProcess(sites, home, llm.env | QUICK | fallback)
    async with again.running():
        assert "Scored by openai/spare" in await rewritten(again, slack, waiting)
        await told(again, len(FAULTS) + 1, OUT, "openai/spare is doing its work")
        for text in failed:
            await rewritten(again, discord, text)
        llm.fault = None
        await told(again, len(FAULTS) + 1, BACK)
        assert f"Scored by {llm.model}" in await rewritten(again, slack, (await post(slack))[0])
        await again.stop()

    for unwanted in ("Traceback", "Unexpected", "traitors", "left for the next start"):
        assert not bot.logged(unwanted) + again.logged(unwanted)
