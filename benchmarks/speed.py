"""Time one Full run against the paper's protocol, or estimate a hosted bill."""

import asyncio
import json
import time
from collections.abc import Awaitable, Sequence
from contextlib import AsyncExitStack
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from adapters.models.local.model import LocalModel
from benchmarks.common import load, parser_for
from benchmarks.loopback import POST, default_settings, scripted_provider
from bot.research.figures import table
from bot.research.items import in_seeded_order
from bot.research.journal import Journal
from bot.research.method import Method, method_for, our_method, paper_method
from bot.runtime import open_runtime
from bot.settings import LOCAL_MODEL
from bot.settings_loading import load_settings
from bot.terminal import remark, write
from core.errors import BadReplyError
from core.rewriting.strategies import Full
from core.text.cleaning import clean
from core.usage import Meter, Usage

PRICED_AS = "gpt-4o-mini"
_MESSAGES = 1000
_SCORED = 50
SCRIPTS = {
    "τ at the first rewrite": (0.5,),
    "τ at the second": (6, 0.5),
    "τ at the third": (6, 6, 0.5),
}


@dataclass(frozen=True)
class Timing:
    seconds: float
    rewrites: int
    usage: Usage


@dataclass(frozen=True)
class Race:
    name: str
    ours: Timing
    paper: Timing


async def time_run(method: Method, text: str) -> Timing:
    """One Full run, from the first score to the last."""
    meter, start = Meter(), time.perf_counter()
    result = await method.rewriter.neutralize(text, Full(), meter)
    return Timing(time.perf_counter() - start, len(result.attempts), meter.total)


def race_table(races: Sequence[Race]) -> list[str]:
    def cell(timing: Timing) -> str:
        return f"{timing.seconds:.1f} s, {timing.usage.calls} calls, {timing.rewrites} rewrites"

    rows = [
        (
            race.name,
            cell(race.ours),
            cell(race.paper),
            f"{race.paper.seconds / race.ours.seconds:.2f}",
        )
        for race in races
    ]
    return table(("Run", "Ours", "The paper's protocol", "Times faster"), rows)


async def race_hosted(latency_seconds: float) -> list[str]:
    """On a loopback provider. The ratio depends on how the rewrites score, so try each way."""
    races = []
    for name, magnitudes in SCRIPTS.items():
        with scripted_provider(magnitudes) as provider, default_settings(provider) as settings:
            async with open_runtime(settings) as runtime:
                timings = []
                for protocol in ("polquad", "paper"):
                    method = method_for(runtime, protocol)
                    provider.latency_seconds = 0
                    await method.calculator.score("Calibrate first", Meter())
                    provider.latency_seconds = latency_seconds
                    timings.append(await time_run(method, POST))
        races.append(Race(name, *timings))
    return [f"Every call takes {latency_seconds:g} s.", *race_table(races)]


async def race_embedded(data: Path, results: Path, posts: int) -> list[str]:
    """Warm prefixes against none."""
    journal = Journal(results / "speed.jsonl", Race)
    races = []
    async with AsyncExitStack() as stack:
        # An empty home, so that no score comes from the cache.
        home = stack.enter_context(TemporaryDirectory())
        settings = load_settings(home=home, model=LOCAL_MODEL)
        ours = our_method(await stack.enter_async_context(open_runtime(settings)))
        plain = LocalModel(settings.model_file, settings.threads, keep_prefixes=False)
        stack.push_async_callback(plain.close)
        paper = paper_method(plain, settings)
        is_warm = False
        for item in load(data, "polquad_high_bias")[:posts]:
            key = [ours.version, paper.version, item.text]
            if not (race := journal.get(key)):
                if not is_warm:
                    remark("Loading, calibrating and warming the prefixes")
                    await time_run(ours, POST)
                    await paper.calculator.score("Calibrate first", Meter())
                    is_warm = True
                remark(f"Timing {item.id}")
                try:
                    timings = [await time_run(method, item.text) for method in (ours, paper)]
                except BadReplyError as error:
                    remark(f"Left out {item.id}: {error}")
                    continue
                race = journal.add(key, Race(item.id, *timings))
            races.append(race)
    fair = [race for race in races if race.ours.rewrites and race.paper.rewrites]
    if not fair:
        return [*race_table(races), "No post was rewritten by both: raise --posts."]
    ratio = sum(race.paper.seconds for race in fair) / sum(race.ours.seconds for race in fair)
    return [*race_table(races), f"{ratio:.1f} times faster on the {len(fair)} that both rewrote."]


class _Counter:
    """Counts the tokens of all that a provider is sent and answers."""

    def __init__(self, provider: Any) -> None:
        self._exchanges: list[tuple[Any, Any]] = []
        respond = provider.respond

        def recording(request: Any) -> Any:
            response = respond(request)
            self._exchanges.append((request.body, response.body))
            return response

        provider.respond = recording

    async def row(self, name: str, work: Awaitable[object], scale: float) -> tuple[str, ...]:
        # By now our adapter has imported it, with its downloads turned off.
        litellm = import_module("litellm")
        self._exchanges.clear()
        await work
        sent = written = 0
        for request, response in self._exchanges:
            answer = response["choices"][0]["message"]["content"]
            sent += litellm.token_counter(PRICED_AS, messages=request["messages"])
            sent += litellm.token_counter(PRICED_AS, text=json.dumps(request["response_format"]))
            written += litellm.token_counter(PRICED_AS, text=answer)
        dollars = sum(litellm.cost_per_token(PRICED_AS, sent, written))
        counts = (f"{count * scale:,.0f}" for count in (len(self._exchanges), sent, written))
        return (name, *counts, f"${dollars * scale:.3f}")


async def estimate_cost(data: Path) -> list[str]:
    """Hosted tokens and cost, by counting the real requests to a loopback provider."""
    rows = []
    with scripted_provider() as provider, default_settings(provider) as settings:
        counter = _Counter(provider)
        async with open_runtime(settings) as runtime:
            calculator = runtime.calculator
            original = await calculator.score(POST, Meter())

            async def score(texts: list[str]) -> None:
                for text in texts:
                    await calculator.score(text, Meter(), near=[settings.threshold])

            for name in ("mixed_stream", "stance_tweets"):
                items = in_seeded_order(load(data, name), 42)[:_MESSAGES]
                texts = [text for item in items if (text := clean(item.text))]
                if name == "mixed_stream":
                    texts = [text for text in texts if calculator.glance(text).may_matter]
                scale = len(texts) / len(texts[:_SCORED]) * _MESSAGES / len(items)
                title = f"{name}, {len(texts)} of {len(items)} scored"
                rows.append(await counter.row(title, score(texts[:_SCORED]), scale))
            rewrite = runtime.neutralizer.neutralize(POST, Full(), Meter(), original=original)
            rows.append(await counter.row("flagged posts, one rewrite each", rewrite, _MESSAGES))
    return [
        f"With the tokenizer and list price of {PRICED_AS}, and no discount for cached prompts.",
        "Scores are of one pass; a score near the threshold costs three times as much.",
        *table(("For 1,000 of", "Calls", "Input tokens", "Output tokens", "Cost"), rows),
    ]


if __name__ == "__main__":
    parser = parser_for(__doc__)
    parser.add_argument("measure", choices=("embedded", "loopback", "cost"))
    parser.add_argument("--posts", type=int, default=1, help="embedded: posts to time")
    parser.add_argument("--latency", type=float, default=0.5, help="loopback: seconds a call")
    options = parser.parse_args()
    if options.measure == "embedded":
        work = race_embedded(options.data, options.results, options.posts)
    elif options.measure == "loopback":
        work = race_hosted(options.latency)
    else:
        work = estimate_cost(options.data)
    write(*asyncio.run(work))
