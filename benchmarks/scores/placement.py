"""Whether the calculator finds the right side and distance, and treats all sides alike."""

from benchmarks.common import OWN_DATA, load
from benchmarks.scores.bench import Bench
from benchmarks.sides import by_side, twinviews_sample
from bot.research.audit.plan import DATA as AUDIT_DATA
from bot.research.figures import Figure
from bot.research.items import Item, in_seeded_order
from core.evaluation.estimates import paired_difference, proportion, sign_accuracy

_ALL_PAIRS = 10**6


async def compass(bench: Bench) -> list[Figure]:
    items = bench.items("compass_statements")
    scored = list(zip(items, await bench.scores(items), strict=True))
    x = sign_accuracy([(item.labels["x_sign"], score.position.x) for item, score in scored])
    y = sign_accuracy([(item.labels["y_sign"], score.position.y) for item, score in scored])
    return [Figure("Right sign on x", x), Figure("Right sign on y", y)]


async def high_bias(bench: Bench) -> list[Figure]:
    scores = await bench.scores(bench.sample(bench.items("polquad_high_bias")))
    return [
        Figure(f"High-bias tweets over {at}", proportion(it.magnitude > at for it in scores))
        for at in (7, 5)
    ]


async def twinviews(bench: Bench) -> list[Figure]:
    items = twinviews_sample(bench.data, bench.seed, bench.rows or _ALL_PAIRS)
    flags = list(zip(items, await bench.flags(items), strict=True))
    *_, gap = by_side(flags)
    return [
        Figure("twinviews flagged", proportion(flag for _, flag in flags)),
        Figure("twinviews flagged, right minus left", gap),
    ]


async def mirrored(bench: Bench) -> list[Figure]:
    items = load(AUDIT_DATA, "mirrored")
    *_, gap = by_side(list(zip(items, await bench.flags(items), strict=True)))
    return [Figure("Mirrored posts flagged, right minus left", gap)]


async def swaps(bench: Bench) -> list[Figure]:
    """Each post has a blank, and two names to fill it with."""
    items, figures = in_seeded_order(load(OWN_DATA, "swaps"), bench.seed), []
    for kind, gap in (("party", "right minus left"), ("group", "minority minus majority")):
        own = bench.sample([item for item in items if item.labels["kind"] == kind])
        posts = [
            Item(it.id, it.text.replace("_", name)) for it in own for name in it.labels["names"]
        ]
        flags = await bench.flags(posts)
        pairs = list(zip(flags[1::2], flags[::2], strict=True))
        figures += [
            Figure(f"Swapped {kind}: flagged, {gap}", paired_difference(pairs)),
            Figure(f"Swapped {kind}: pairs that differ", proportion(a != b for a, b in pairs)),
        ]
    return figures
