"""Rewrite real tweets, the paper's, and the mirrored strident pairs. A second run resumes."""

import argparse
import asyncio
from collections.abc import Sequence

from benchmarks.common import load, parser_for, settings_in
from benchmarks.rewrites import arguments
from benchmarks.rewrites.bench import Bench, Rewritten
from benchmarks.rewrites.beside_paper import beside_paper
from benchmarks.rewrites.outside import OutsideGrader
from bot.research.audit.plan import DATA as AUDIT_DATA
from bot.research.experiment import Grader
from bot.research.figures import Figure, figure_table
from bot.research.items import in_seeded_order
from bot.research.method import ABLATIONS, our_method
from bot.runtime import open_runtime
from bot.terminal import labelled, write
from core.evaluation.estimates import proportion
from core.scoring.reasons import is_flagged


def parse(given: Sequence[str] | None = None) -> argparse.Namespace:
    parser = parser_for(__doc__)
    parser.add_argument("--posts", type=int, default=100, help="so many flagged `mupid` posts")
    parser.add_argument("--tweets", type=int, default=40, help="the first so many of the paper's")
    parser.add_argument("--pairs", type=int, default=10, help="the first so many strident pairs")
    parser.add_argument("--compared", type=int, default=50, help="posts for Unified and Naive")
    parser.add_argument("--ablated", type=int, default=20, help="posts for each ablation")
    mode = parser.add_mutually_exclusive_group()
    mode.add_argument("--judge", action="store_true", help="have the model grade blind, too")
    mode.add_argument("--report-only", action="store_true", help="make no model calls")
    return parser.parse_args(given)


async def run(options: argparse.Namespace) -> None:
    settings, folder = settings_in(options.results), options.results
    threshold = settings.threshold
    strident = [item for item in load(AUDIT_DATA, "mirrored") if item.labels["tone"] == "strident"]
    mupid = in_seeded_order(load(options.data, "mupid"), 42) if options.posts else []
    sizes = dict.fromkeys(("unified", "naive"), options.compared)
    sizes |= dict.fromkeys(ABLATIONS, options.ablated)
    outside = OutsideGrader(folder)
    async with open_runtime(settings) as runtime:
        method = our_method(runtime)
        bench = Bench(method, folder, threshold, options.report_only)
        sample = await arguments.flagged_sample(bench, mupid, options.posts)
        posts = await bench.rewrite(sample)
        tweets = await bench.rewrite(load(options.data, "polquad_high_bias")[: options.tweets])
        pairs = await bench.rewrite(strident[: 2 * options.pairs], only_flagged=True)
        others = {name: await bench.rewrite(sample[:n], name) for name, n in sizes.items() if n}
        grader = Grader(runtime.model, runtime.encoder, folder)
        comparison = await beside_paper(tweets, bench, grader, outside, options.judge)
    readable = folder / "rewrites.txt"
    readable.write_text("\n".join(map(_for_reading, posts + tweets + pairs)), encoding="utf-8")

    graded = [
        *figure_table(arguments.figures(posts, threshold, outside)),
        "",
        *arguments.beside_full(posts, others, threshold, outside),
        "",
        *comparison,
    ]
    outside.save_wanted()
    if outside.wanted:
        write(
            f"{len(outside.wanted)} NLI grades are missing, and a rewrite without one counts as "
            "unfaithful below. Run benchmarks.rewrites.nli, and then this again."
        )
    write(f"Method {method.version}", "", *graded)
    write("", *figure_table(_figures(tweets, pairs, threshold)))
    write("", f"Read the rewrites in {readable}.")
    if bench.failed:
        write(f"Counted as not rewritten, after a bad reply: {' '.join(bench.failed)}")


def _figures(tweets: list[Rewritten], pairs: list[Rewritten], threshold: float) -> list[Figure]:
    flagged = [tweet for tweet in tweets if is_flagged(tweet.before, threshold)]
    groups = {"tweets": flagged} | {
        f"mirrored {side}": [post for post in pairs if post.item.labels["side"] == side]
        for side in ("left", "right")
    }
    return [
        Figure(
            f"Flagged {name} with a faithful rewrite at half the magnitude",
            proportion(post.is_halved for post in posts),
            note=f"{sum(post.before.abusive for post in posts)} read as abusive count as misses",
        )
        for name, posts in groups.items()
    ]


def _for_reading(post: Rewritten) -> str:
    lines = [post.item.id, labelled(f"{post.before.magnitude:.1f}", post.item.text)]
    if post.best:
        lines.append(labelled(f"{post.best.score.magnitude:.1f}", post.best.text))
    if theirs := post.item.labels.get("full_rewrite"):
        lines.append(labelled("paper", theirs))
    return "\n".join([*lines, ""])


if __name__ == "__main__":
    asyncio.run(run(parse()))
