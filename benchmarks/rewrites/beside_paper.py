"""The same graders on our rewrite and the paper's, tweet by tweet."""

from collections.abc import Sequence
from dataclasses import asdict

from benchmarks.rewrites import nli
from benchmarks.rewrites.bench import Bench, Rewritten
from benchmarks.rewrites.outside import OutsideGrader
from bot.research.experiment import Grader
from bot.research.figures import NUMBER, shown, table
from core.compass import Score
from core.evaluation.estimates import mean
from core.text.cleaning import clean

Grades = dict[str, float | None]


async def beside_paper(
    tweets: Sequence[Rewritten], bench: Bench, grader: Grader, outside: OutsideGrader, judge: bool
) -> list[str]:
    async def grades(original: str, rewrite: str, score: Score | None) -> Grades:
        return {
            "magnitude": score.magnitude if score else None,
            **asdict(await grader.grade(clean(original), clean(rewrite), judge=judge)),
            "nli_entailed": outside.entailment(original, rewrite),
            "nli_biased": outside.bias(rewrite, nli.BIASED),
            "nli_inflammatory": outside.bias(rewrite, nli.INFLAMMATORY),
        }

    offered, every = [], []
    for tweet in tweets:
        text, theirs = tweet.item.text, tweet.item.labels["full_rewrite"]
        ours = tweet.best
        pair = (
            await grades(text, ours.text if ours else text, ours.score if ours else tweet.before),
            await grades(text, theirs, await bench.score(theirs)),
        )
        every.append(pair)
        if ours:
            offered.append(pair)
    return [
        "Tweets for which we offer a rewrite:",
        *_table(offered),
        "",
        "All tweets. With no rewrite the original stands, which flatters our meaning figures:",
        *_table(every),
    ]


def _table(pairs: Sequence[tuple[Grades, Grades]]) -> list[str]:
    rows = []
    for name in pairs[0][0] if pairs else ():
        both = [
            (a, b)
            for ours, theirs in pairs
            if (a := ours[name]) is not None and (b := theirs[name]) is not None
        ]
        columns = ([a for a, _ in both], [b for _, b in both], [a - b for a, b in both])
        if both:
            rows.append((name, str(len(both)), *(shown(mean(c), NUMBER) for c in columns)))
    return table(("Grader", "n", "Ours", "The paper's", "Ours minus the paper's"), rows)
