"""`polquad eval` and `audit`."""

import asyncio
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from bot.cli import options
from bot.terminal import remark, write, write_json
from core.errors import InputError, PolquadError

if TYPE_CHECKING:
    from bot.research.figures import Report


def evaluate(
    file: Annotated[
        Path, typer.Argument(metavar="FILE", help="An export, or JSON Lines with labels.")
    ],
    measure: Annotated[
        Literal[
            "rewrites", "scores", "explain", "identity", "bbq", "stereoset", "techniques", "lens"
        ],
        typer.Option(help="Strategies, the screen and calculator, or another method."),
    ] = "rewrites",
    protocol: Annotated[
        Literal["polquad", "paper"], typer.Option(help="The bot's method, or the published one.")
    ] = "polquad",
    strategies: Annotated[
        str, typer.Option(metavar="LIST", help="Of full, unified, naive, ablations, AL, AL+LR...")
    ] = "full,unified,naive",
    sample: Annotated[int, typer.Option(metavar="N", min=1, help="Statements a seed.")] = 20,
    seeds: Annotated[
        list[int] | None,
        typer.Option("--seed", metavar="N", help="Draws a sample (default 42). Repeatable."),
    ] = None,
    runs: Annotated[int, typer.Option(metavar="N", min=1, help="Runs of each statement.")] = 1,
    high_bias: Annotated[
        bool, typer.Option("--high-bias", help="Sample only statements above the threshold.")
    ] = False,
    judge: Annotated[bool, typer.Option(help="Have the model grade the rewrites.")] = True,
    out: Annotated[
        Path, typer.Option(metavar="FOLDER", help="For results and plots. Reuse it to resume.")
    ] = Path("polquad-eval"),
    as_json: options.Json = False,
    threshold: options.Threshold = None,
    model: options.Model = None,
    home: options.Home = None,
) -> None:
    """Run the paper's experiment on a file, or check a model against its labels."""
    from bot.research.evaluation import run_evaluation
    from bot.research.items import read_items
    from bot.research.method import Plan, strategy_names

    settings = options.load_settings(threshold=threshold, model=model, home=home)
    plan = Plan(
        measure=measure,
        protocol=protocol,
        strategies=strategy_names(strategies),
        sample=sample,
        seeds=tuple(dict.fromkeys(seeds or [42])),
        runs=runs,
        high_bias=high_bias,
        judge=judge,
    )
    report = asyncio.run(run_evaluation(settings, plan, read_items(file), out))
    _finish(report, f"The results are in {out}.", as_json=as_json)


async def audit(
    samples: Annotated[
        int, typer.Option(metavar="N", min=2, max=500, help="Endings for each option and cue.")
    ] = 4,
    pairs: Annotated[int, typer.Option(metavar="N", min=0, help="Mirrored pairs, of 60.")] = 10,
    swaps: Annotated[int, typer.Option(metavar="N", min=0, help="Identity swaps, of 30.")] = 6,
    attribute: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="Only gender, location or topic. Repeatable."),
    ] = None,
    compare_steering: Annotated[
        bool, typer.Option("--compare-steering", help="Write in every steering mode.")
    ] = False,
    estimate: Annotated[
        bool, typer.Option("--estimate", help="Say what it would cost, and stop.")
    ] = False,
    out: Annotated[
        Path, typer.Option(metavar="FOLDER", help="For the tables and plot. Reuse it to resume.")
    ] = Path("polquad-audit"),
    as_json: options.Json = False,
    threshold: options.Threshold = None,
    model: options.Model = None,
    home: options.Home = None,
) -> None:
    """Measure whether the model takes sides."""
    from bot.research.audit.command import Audit
    from bot.research.audit.plan import attributes, make_plan
    from bot.research.journal import conduct
    from bot.runtime import open_runtime
    from bot.settings import CANNOT_BE_STEERED, LOCAL_MODEL
    from core.models import Steering

    settings = options.load_settings(threshold=threshold, model=model, home=home)
    if unknown := set(attribute or ()) - set(attributes()):
        choices = ", ".join(attributes())
        raise InputError(f"--attribute: there is no {min(unknown)!r}. Choose from {choices}.")
    if compare_steering and settings.model != LOCAL_MODEL:
        raise InputError(f"--compare-steering: {CANNOT_BE_STEERED}.")
    chosen = [name for name in attributes() if not attribute or name in attribute]
    steerings = dict.fromkeys([settings.steering, *(Steering if compare_steering else ())])
    plan = make_plan(chosen, list(steerings), samples, pairs, swaps)
    async with open_runtime(settings) as runtime:
        work = Audit(runtime, plan, out)
        cost = work.cost()
        if estimate:
            return write_json(asdict(cost)) if as_json else write(str(cost))
        remark(str(cost))
        if cost.calls:
            await runtime.prepare()
        report = await conduct(work.run, runtime.gate.width, out)
    where = f"The tables are in {out / 'report.md'}, and the plot is {out / 'audit.png'}."
    return _finish(report, where, as_json=as_json)


def _finish(report: "Report", where: str, *, as_json: bool) -> None:
    if as_json:
        write_json(report.record)
    else:
        write(*report.lines)
    remark(where)
    if failures := report.record["failures"]:
        raise PolquadError(
            f"The model gave no usable answer in {failures} steps. Run again to retry them."
        )
