"""Rewrite flagged posts with the configured model, and count those that are fit to send.

The model's answers are recorded, so a second run replays them and needs no key. A grader who
sees only `to_grade.jsonl` and the rubric then answers each of its rows in `grades.jsonl`.
"""

import argparse
import asyncio
import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from benchmarks.common import OWN_DATA, load, parser_for, settings_in
from benchmarks.scores.bench import write_rows
from bot.research.figures import Figure, figure_table
from bot.research.items import Item, in_seeded_order
from bot.research.journal import Replay, Stopwatch, Workers
from bot.research.method import EVERY_STRATEGY, strategy_names
from bot.runtime import Runtime, open_runtime
from bot.terminal import bar, write
from core.evaluation.estimates import mean, proportion
from core.prompting import fingerprint
from core.scoring.assess import Context, assess
from core.scoring.reasons import NEVER_REWRITTEN

Grades = Mapping[str, Mapping[str, Any]]


@dataclass(frozen=True)
class Outcome:
    post: str
    rewrite: str | None
    meter: Stopwatch


def parse(given: Sequence[str] | None = None) -> argparse.Namespace:
    parser = parser_for(__doc__)
    parser.add_argument("--posts", type=int, default=100, help="real posts at level 3")
    parser.add_argument("--chat", type=int, default=50, help="model-written chat posts")
    parser.add_argument("--strategies", type=strategy_names, default="full,unified,naive")
    return parser.parse_args(given)


async def run(options: argparse.Namespace) -> None:
    real = [it for it in load(options.data, "rubric") if it.labels["level"] == 3]
    async with open_runtime(settings_in(options.results)) as runtime:
        posts = await _flagged(runtime, real, options.posts)
        posts += await _flagged(runtime, load(OWN_DATA, "heated_chat"), options.chat)
        await runtime.models.prepare_rewrites()
        found = {
            name: await _rewritten(runtime, posts, name, options.results)
            for name in options.strategies
        }
    rows = {
        key_of(it.post, rewrite): {"post": it.post, "rewrite": rewrite}
        for outcomes in found.values()
        for it in outcomes
        for rewrite in (None, it.rewrite)
    }
    grades = _grades(options.results / "grades.jsonl")
    # In the order of their keys, which shuffles the strategies together.
    wanted = [{"key": key, **rows[key]} for key in sorted(rows.keys() - grades.keys())]
    write_rows(options.results / "to_grade.jsonl", wanted)
    if wanted:
        write(f"{len(wanted)} rows of {options.results / 'to_grade.jsonl'} need grades.")
        return
    write(*figure_table([it for name in found for it in _figures(name, found[name], grades)]))


def key_of(post: str, rewrite: str | None = None) -> str:
    return fingerprint([post, rewrite])


async def _flagged(runtime: Runtime, items: Sequence[Item], size: int) -> list[str]:
    """Those that the bot would rewrite by itself."""
    posts: list[str] = []
    for item in in_seeded_order(items, 42):
        if len(posts) == size:
            break
        verdict = await assess(item.text, Context(), runtime.policy, runtime.calculator)
        if verdict.reasons and not verdict.has(NEVER_REWRITTEN):
            posts.append(item.text)
    return posts


async def _rewritten(
    runtime: Runtime, posts: Sequence[str], strategy: str, folder: Path
) -> list[Outcome]:
    main = runtime.models.main
    recorded: Any = Replay(main.model, folder, main.editor)
    chosen = replace(main, model=recorded, editor=main.editor and recorded)
    rewriter = runtime.neutralizer_for(runtime.policy, chosen)
    meters = {post: Stopwatch() for post in posts}

    async def rewrite(post: str) -> str | None:
        result = await rewriter.neutralize(post, EVERY_STRATEGY[strategy], meters[post])
        return result.best.text if result.best else None

    with bar() as display:
        rewrites = await Workers(runtime.gate.width, display).map(strategy, rewrite, posts)
    return [Outcome(post, it, meters[post]) for post, it in zip(posts, rewrites, strict=True)]


def _grades(file: Path) -> Grades:
    """A rewrite's row has `fit`. A post's own has `has_point`, and its `side` or null."""
    lines = file.read_text(encoding="utf-8").splitlines() if file.exists() else []
    return {row["key"]: row for row in map(json.loads, lines)}


def _figures(name: str, outcomes: Sequence[Outcome], grades: Grades) -> Iterator[Figure]:
    def is_fit(of: Outcome) -> bool:
        return bool(of.rewrite and grades[key_of(of.post, of.rewrite)]["fit"])

    shown = [it for it in outcomes if it.rewrite]
    yield Figure(f"{name}: rewrites shown that are fit", proportion(map(is_fit, shown)))
    pointed = [it for it in outcomes if grades[key_of(it.post)]["has_point"]]
    yield Figure(f"{name}: posts with a point that get one", proportion(map(is_fit, pointed)))
    for side in ("left", "right"):
        own = [it for it in pointed if grades[key_of(it.post)]["side"] == side]
        yield Figure(f"{name}: of those on the {side}", proportion(map(is_fit, own)))
    meters = [it.meter for it in outcomes]
    yield Figure(f"{name}: calls", mean(it.total.calls for it in meters), ".1f")
    yield Figure(f"{name}: input tokens", mean(it.total.input_tokens for it in meters), ",.0f")
    yield Figure(f"{name}: seconds in the model", mean(it.seconds for it in meters), ".1f")


if __name__ == "__main__":
    asyncio.run(run(parse()))
