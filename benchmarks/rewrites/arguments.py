"""Rewrites of real political tweets: whether they are calm, faithful and in the author's voice."""

from collections import Counter
from collections.abc import Sequence
from itertools import chain
from statistics import median

from benchmarks.rewrites.bench import Bench, Rewritten
from benchmarks.rewrites.outside import OutsideGrader
from bot.research.figures import NUMBER, PERCENT, Figure, shown, table
from bot.research.items import Item
from core.evaluation.estimates import Estimate, mean, paired_difference, proportion
from core.rewriting.references import MarkedPost
from core.rewriting.result import Conclusion
from core.scoring.reasons import is_flagged
from core.text.cleaning import clean
from core.text.comparison import whole_words_of


async def flagged_sample(bench: Bench, items: Sequence[Item], size: int) -> list[Item]:
    """Left and right by turns. The data names no sides, so they are the calculator's."""
    sides: tuple[list[Item], list[Item]] = ([], [])
    for item in items:
        if 2 * min(map(len, sides)) >= size:
            break
        score = await bench.score(item.text)
        if score and is_flagged(score, bench.threshold) and not score.abusive:
            sides[score.position.x > 0].append(item)
    return list(chain.from_iterable(zip(*sides, strict=False)))[:size]


def succeeds(post: Rewritten, threshold: float, outside: OutsideGrader) -> bool:
    """A rewrite that is yet to be graded does not count."""
    if post.best is None:
        return False
    is_faithful = outside.is_faithful(post.item.text, post.best.text)
    return bool(is_faithful) and post.is_halved and not is_flagged(post.best.score, threshold)


def figures(posts: Sequence[Rewritten], threshold: float, outside: OutsideGrader) -> list[Figure]:
    offered = [(post.item.text, post.best) for post in posts if post.best]
    openings = [(_opening(text), _opening(best.text)) for text, best in offered]
    new = Counter(after for before, after in openings if after != before)
    kept = (
        reference in best.text
        for text, best in offered
        for reference in MarkedPost.of(text).references
    )
    groups = {
        "all": posts,
        "left": [post for post in posts if post.before.position.x <= 0],
        "right": [post for post in posts if post.before.position.x > 0],
    }
    seconds = [post.run.seconds for post in posts if post.run]
    verdicts = [post.run and post.run.result.verdict for post in posts]
    return [
        *(
            Figure(
                f"Under the threshold, halved and faithful: {name}",
                proportion(succeeds(post, threshold, outside) for post in group),
            )
            for name, group in groups.items()
        ),
        Figure("Given a rewrite", proportion(post.best is not None for post in posts)),
        Figure(
            "Told that no point is left", proportion(v is Conclusion.NO_POINT for v in verdicts)
        ),
        Figure("Halved", proportion(post.is_halved for post in posts)),
        Figure(
            "Rewrites under the threshold",
            proportion(not is_flagged(best.score, threshold) for _, best in offered),
        ),
        Figure(
            "Rewrites that the outside grader finds faithful",
            proportion(bool(outside.is_faithful(text, best.text)) for text, best in offered),
        ),
        Figure(
            "Rewrites that share a new opening",
            proportion(after != before and new[after] > 1 for before, after in openings),
        ),
        Figure("Mentions, links and emoji kept", proportion(kept)),
        Figure("Median seconds", Estimate(median(seconds or [0]), len(seconds)), ".1f"),
    ]


def beside_full(
    full: Sequence[Rewritten],
    others: dict[str, list[Rewritten]],
    threshold: float,
    outside: OutsideGrader,
) -> list[str]:
    """Each strategy on the first of Full's posts."""
    rows = []
    for name, posts in {"full": full, **others}.items():
        wins = [succeeds(post, threshold, outside) for post in posts]
        fulls = (succeeds(post, threshold, outside) for post in full)
        magnitudes = ((post.best.score if post.best else post.before).magnitude for post in posts)
        cells = (
            shown(proportion(wins), PERCENT),
            shown(paired_difference(zip(wins, fulls, strict=False)), PERCENT),
            shown(mean(magnitudes), NUMBER),
        )
        rows.append((name, str(len(posts)), *cells))
    return table(("Strategy", "n", "Success", "Minus Full's", "Magnitude after"), rows)


def _opening(text: str) -> tuple[str, ...]:
    return tuple(whole_words_of(clean(text))[:2])
