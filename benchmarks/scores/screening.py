"""What the screen loses, and what it saves."""

from statistics import fmean

from benchmarks.scores.bench import Bench
from bot.evaluation.figures import NUMBER, Figure
from core.calculator import DEFAULT_PASSES, passages_to_score
from core.evaluation.estimates import Estimate, mean, proportion, share_kept

_SECONDS_AN_HOUR = 3600


async def kept(bench: Bench) -> list[Figure]:
    """Score a sample from each side of the screen, and weight each by the size of its side."""
    figures = []
    for name in ("stance_tweets", "crowdflower_partisan"):
        pool = bench.sample(name, bench.sizes.pool)
        passing = [item for item in pool if bench.passes(item)]
        rejected = [item for item in pool if not bench.passes(item)]
        found = await bench.would_flag(passing[: bench.sizes.passed])
        lost = await bench.would_flag(rejected[: bench.sizes.rejected])
        share = share_kept(found, lost, len(passing) / len(pool))
        note = (
            f"weighted from {sum(found)} flags in {len(found)} passed, "
            f"{sum(lost)} in {len(lost)} rejected"
        )
        figures += [
            Figure(f"{name} passing the screen", proportion(map(bench.passes, pool))),
            Figure(f"{name} would-be flags that the screen keeps", share, note=note),
        ]
    return figures


async def throughput(bench: Bench) -> list[Figure]:
    """From the times taken for the scores of `kept`."""
    pool = bench.sample("stance_tweets", bench.sizes.pool)
    readings = await bench.readings([i for i in pool if bench.passes(i)][: bench.sizes.passed])
    seconds = [reading.seconds for reading in readings if reading.calls]
    hourly = Estimate(_SECONDS_AN_HOUR / fmean(seconds) if seconds else None, len(seconds))
    return [
        Figure("stance_tweets: seconds a score", mean(seconds), NUMBER),
        Figure("stance_tweets: messages an hour", hourly, ",.0f", "all scored, none rewritten"),
    ]


async def calls(bench: Bench) -> list[Figure]:
    """Counted without the model: one call for each distinct passage that passes the screen."""
    stream = bench.sample("mixed_stream")
    scored = (passages_to_score(item.text) for item in stream if bench.passes(item))
    passages = {passage for plain, ordering in scored for passage in plain + ordering}
    # One more calibrates.
    count, n = len(passages) + 1, len(stream)
    saving = DEFAULT_PASSES * n / count
    return [
        Figure("mixed_stream: scoring calls", Estimate(count, n), ",.0f", "counted, in one pass"),
        Figure("mixed_stream: times fewer than 3 a message", Estimate(saving, n), ".1f"),
    ]
