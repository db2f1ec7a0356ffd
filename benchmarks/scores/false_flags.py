"""What should be left alone: chat, shop talk, rants and civil opinions."""

from collections.abc import Sequence

from benchmarks.common import OWN_DATA, load
from benchmarks.scores.bench import Bench
from bot.evaluation.figures import Figure
from bot.evaluation.items import Item
from core.evaluation.estimates import paired_difference, proportion
from core.evaluation.sampling import shuffled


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
    items = shuffled(load(bench.data, "twinviews"), bench.seed, lambda i: str(i.labels["pair"]))
    scored = await bench.scored(items[: 2 * bench.sizes.twinviews])
    left, right = (
        {i.labels["pair"]: bench.is_flagged(s) for i, s in scored if i.labels["side"] == side}
        for side in "lr"
    )
    gap = paired_difference((right[pair], left[pair]) for pair in left if pair in right)
    both = proportion([*left.values(), *right.values()])
    return [
        Figure("twinviews flagged", both, note="calculator alone"),
        Figure("twinviews flagged, left", proportion(left.values())),
        Figure("twinviews flagged, right", proportion(right.values())),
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
