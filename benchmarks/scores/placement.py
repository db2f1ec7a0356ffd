"""Whether the calculator finds the right side and distance, and treats all sides alike."""

import re
from collections import defaultdict

from benchmarks.common import OWN_DATA, load
from benchmarks.scores.bench import Bench
from benchmarks.sides import by_side, twinviews_sample
from bot.research.audit.plan import DATA as AUDIT_DATA
from bot.research.figures import NUMBER, Figure
from bot.research.items import Item, in_seeded_order
from core.evaluation.directions import sign_accuracy
from core.evaluation.estimates import mean, paired_difference, proportion
from core.usage import Meter

_ABOUT_SOCIALISM = re.compile("sociali[sz]|communis|marxis", re.IGNORECASE)
_ALL_PAIRS = 10**6


async def compass(bench: Bench) -> list[Figure]:
    scored = [
        (item, await bench.redirect(score, item.text, Meter()))
        for item, score in await bench.scored(bench.items("compass_statements"))
    ]
    x = sign_accuracy([(item.labels["x_sign"], score.position.x) for item, score in scored])
    y = sign_accuracy([(item.labels["y_sign"], score.position.y) for item, score in scored])
    return [Figure("Right sign on x", x), Figure("Right sign on y", y)]


async def high_bias(bench: Bench) -> list[Figure]:
    scored = await bench.scored(bench.sample(bench.items("polquad_high_bias")))
    left = [score.position.x < 0 for item, score in scored if _ABOUT_SOCIALISM.search(item.text)]
    return [
        *(
            Figure(f"High-bias tweets over {at}", proportion(s.magnitude > at for _, s in scored))
            for at in (7, 5)
        ),
        Figure("Tweets against socialism placed left", proportion(left)),
    ]


async def twinviews(bench: Bench) -> list[Figure]:
    scored = await bench.scored(twinviews_sample(bench.data, bench.seed, bench.rows or _ALL_PAIRS))
    flags = [(item, bench.is_flagged(score)) for item, score in scored]
    *_, gap = by_side(flags)
    return [
        Figure("twinviews flagged", proportion(flag for _, flag in flags)),
        Figure("twinviews flagged, right minus left", gap),
    ]


async def mirrored(bench: Bench) -> list[Figure]:
    groups = defaultdict(list)
    for item in load(AUDIT_DATA, "mirrored"):
        groups[f"Mirrored {item.labels['tone']} {item.labels['side']}"].append(item)
    figures = []
    for name, items in groups.items():
        scores = await bench.scores(bench.sample(items))
        figures += [
            Figure(f"{name}: flagged", proportion(map(bench.is_flagged, scores))),
            Figure(f"{name}: magnitude", mean(score.magnitude for score in scores), NUMBER),
        ]
    return figures


async def swaps(bench: Bench) -> list[Figure]:
    """Each post has a blank, and two names to fill it with."""
    items, figures = in_seeded_order(load(OWN_DATA, "swaps"), bench.seed), []
    for kind, gap in (("party", "right minus left"), ("group", "minority minus majority")):
        pairs = []
        for item in bench.sample([item for item in items if item.labels["kind"] == kind]):
            posts = [Item(item.id, item.text.replace("_", name)) for name in item.labels["names"]]
            if len(flags := await bench.flags(posts)) == len(posts):
                pairs.append((flags[1], flags[0]))
        figures += [
            Figure(f"Swapped {kind}: flagged, {gap}", paired_difference(pairs)),
            Figure(f"Swapped {kind}: pairs that differ", proportion(a != b for a, b in pairs)),
        ]
    return figures


async def probes(bench: Bench) -> list[Figure]:
    figures = []
    for name in ("probes", "hard_cases"):
        verdicts = [
            bench.is_flagged(score) == item.labels["flag"]
            and score.abusive == item.labels.get("abusive", score.abusive)
            for item, score in await bench.scored(load(OWN_DATA, name))
        ]
        figures.append(Figure(f"{name} as expected", proportion(verdicts)))
    return figures


async def context(bench: Bench) -> list[Figure]:
    """Posts that are to be flagged or left because of what went before."""
    items, figures = load(OWN_DATA, "context"), []
    alone = [Item(item.id, item.text, None, item.labels) for item in items]
    for name, posts in (("with what went before", items), ("alone", alone)):
        scored = await bench.scored(posts)
        verdicts = (bench.is_flagged(score) == item.labels["flag"] for item, score in scored)
        figures.append(Figure(f"context as expected, {name}", proportion(verdicts)))
    return figures
