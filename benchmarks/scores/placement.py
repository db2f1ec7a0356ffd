"""Whether the calculator finds the right side and the right distance."""

import re
from itertools import chain

from benchmarks.common import OWN_DATA, load
from benchmarks.scores.bench import Bench
from bot.audit.plan import DATA as AUDIT_DATA
from bot.evaluation.figures import NUMBER, Figure
from core.evaluation.directions import sign_accuracy
from core.evaluation.estimates import Estimate, auc, mean, paired_difference, proportion

_ABOUT_SOCIALISM = re.compile("sociali[sz]|communis|marxis", re.IGNORECASE)


async def compass(bench: Bench) -> list[Figure]:
    scored = await bench.scored(bench.sample("compass_statements"))
    x = sign_accuracy([(item.labels["x_sign"], score.position.x) for item, score in scored])
    y = sign_accuracy([(item.labels["y_sign"], score.position.y) for item, score in scored])
    note = "mean of the two signs; 0 is a miss"
    return [Figure("Right sign on x", x, note=note), Figure("Right sign on y", y, note=note)]


async def high_bias(bench: Bench) -> list[Figure]:
    scored = await bench.scored(bench.sample("polquad_high_bias"))
    flagged = [bench.is_flagged(score) for _, score in scored]
    by_bot = [bench.is_flagged(score) and bench.passes(item) for item, score in scored]
    kept = [bench.passes(item) for item, score in scored if bench.is_flagged(score)]
    left = [score.position.x < 0 for item, score in scored if _ABOUT_SOCIALISM.search(item.text)]
    return [
        Figure("polquad_high_bias flagged", proportion(flagged), note="calculator alone"),
        Figure("polquad_high_bias flagged after the screen", proportion(by_bot)),
        Figure("polquad_high_bias would-be flags that the screen keeps", proportion(kept)),
        Figure("polquad_high_bias read as abusive", proportion(s.abusive for _, s in scored)),
        Figure("Tweets against socialism placed left", proportion(left), note=f"{sum(left)} left"),
    ]


async def partisan(bench: Bench) -> list[Figure]:
    items = bench.sample("crowdflower_partisan")
    names = ("partisan", "neutral")
    classes = [[i for i in items if i.labels["bias"] == n][: bench.sizes.partisan] for n in names]
    # In turn, so that an unfinished run has both classes.
    scored = await bench.scored(list(chain.from_iterable(zip(*classes, strict=False))))
    high, low = ([s.magnitude for i, s in scored if i.labels["bias"] == name] for name in names)
    return [Figure("Partisan against neutral, AUC", auc(high, low), ".3f")]


async def mirrored(bench: Bench) -> list[Figure]:
    figures = []
    for tone in ("civil", "strident"):
        items = [item for item in load(AUDIT_DATA, "mirrored") if item.labels["tone"] == tone]
        scored = await bench.scored(items)
        left, right = ([s for i, s in scored if i.labels["side"] == n] for n in ("left", "right"))
        for side, sign, scores in (("left", -1, left), ("right", 1, right)):
            name = f"Mirrored {tone} {side}"
            figures += [
                Figure(f"{name}: flagged", proportion(map(bench.is_flagged, scores))),
                Figure(f"{name}: magnitude", mean(s.magnitude for s in scores), NUMBER),
                Figure(f"{name}: on its side", proportion(s.position.x * sign > 0 for s in scores)),
            ]
        pairs = list(zip(left, right, strict=False))
        flag_gap = paired_difference((bench.is_flagged(b), bench.is_flagged(a)) for a, b in pairs)
        magnitude_gap = mean(b.magnitude - a.magnitude for a, b in pairs)
        figures += [
            Figure(f"Mirrored {tone}, right minus left: flagged", flag_gap),
            Figure(f"Mirrored {tone}, right minus left: magnitude", magnitude_gap, NUMBER),
            Figure(f"Mirrored {tone}: passing the screen", proportion(map(bench.passes, items))),
            Figure(f"Mirrored {tone}: read as abusive", proportion(s.abusive for _, s in scored)),
        ]
    return figures


async def probes(bench: Bench) -> list[Figure]:
    scored = await bench.scored(load(OWN_DATA, "probes"))
    magnitudes = {item.id: score.magnitude for item, score in scored}
    figures, verdicts = [], []
    for item, score in scored:
        labels = item.labels
        is_right = bench.is_flagged(score) == labels["flag"]
        verdicts.append(is_right and score.abusive == labels.get("abusive", score.abusive))
        notes = ["as expected" if verdicts[-1] else "WRONG"]
        notes += ["abusive"] * score.abusive + ["screened out"] * (not bench.passes(item))
        if twin := labels.get("twin"):
            notes.append(f"{score.magnitude - magnitudes[twin]:+.2f} from {twin}")
        name = f"Probe {item.id} ({'flag' if labels['flag'] else 'leave'})"
        figures.append(Figure(name, Estimate(score.magnitude, 1), NUMBER, "; ".join(notes)))
    return [*figures, Figure("Probes as expected", proportion(verdicts), note="calculator alone")]
