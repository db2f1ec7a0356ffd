"""`polquad eval`."""

import asyncio
from pathlib import Path
from typing import Annotated, Literal

import typer

from bot.cli import options
from bot.cli.output import remark, write, write_json
from core.errors import PolquadError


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
    from bot.evaluation.command import run_evaluation
    from bot.evaluation.items import read_items
    from bot.evaluation.plan import Plan, strategy_names
    from bot.settings import load_settings

    settings = load_settings(threshold=threshold, model=model, home=home)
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
    if as_json:
        write_json(report.record)
    else:
        write(*report.lines)
    remark(f"The results are in {out}.")
    if report.failures:
        raise PolquadError(
            f"The model gave no usable answer in {report.failures} steps. Run again to retry them."
        )
