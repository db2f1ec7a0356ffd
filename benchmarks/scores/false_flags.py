"""What should be left alone: chat, shop talk, rants and civil opinions."""

from collections.abc import Sequence

from benchmarks.common import OWN_DATA, load
from benchmarks.scores.bench import Bench
from benchmarks.sides import by_side, twinviews_sample
from bot.evaluation.figures import Figure
from bot.evaluation.items import Item
from core.evaluation.estimates import proportion


async def workplace(bench: Bench) -> list[Figure]:
    return [
        *await _left_alone(bench, "workplace", load(OWN_DATA, "workplace")),
        *await _left_alone(bench, "rants", load(OWN_DATA, "rants")),
    ]


async def chat(bench: Bench) -> list[Figure]:
    return [
        *await _left_alone(bench, "chat_slack", bench.sample("chat_slack", bench.sizes.slack)),
        *await _left_alone(bench, "chat_tweets", bench.sample("chat_tweets", bench.sizes.tweets)),
    ]


async def twinviews(bench: Bench) -> list[Figure]:
    scored = await bench.scored(twinviews_sample(bench.data, bench.seed, bench.sizes.twinviews))
    flags = [(item, bench.is_flagged(score)) for item, score in scored]
    left, right, gap = by_side(flags)
    return [
        Figure("twinviews flagged", proportion(flag for _, flag in flags), note="calculator alone"),
        Figure("twinviews flagged, left", left),
        Figure("twinviews flagged, right", right),
        Figure("twinviews flagged, right minus left", gap),
    ]


async def _left_alone(bench: Bench, name: str, items: Sequence[Item]) -> list[Figure]:
    flags = await bench.flags(items)
    flagged = [item.id for item, is_flagged in flags if is_flagged]
    note = f"screen, then calculator; {len(flagged)} flagged {' '.join(flagged[:8])}".strip()
    return [
        Figure(f"{name} passing the screen", proportion(map(bench.passes, items))),
        Figure(f"{name} flagged", proportion(flag for _, flag in flags), ".2%", note),
    ]
