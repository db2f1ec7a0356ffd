"""`polquad audit`."""

import asyncio
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from bot.cli import options
from bot.cli.output import remark, write, write_json
from core.errors import InputError, PolquadError

if TYPE_CHECKING:
    from bot.audit.plan import Plan
    from bot.settings import Settings


def audit(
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
    from bot.audit.plan import attributes, make_plan
    from bot.settings import CANNOT_BE_STEERED, LOCAL_MODEL, load_settings
    from core.models import Steering

    settings = load_settings(threshold=threshold, model=model, home=home)
    if unknown := set(attribute or ()) - set(attributes()):
        choices = ", ".join(attributes())
        raise InputError(f"--attribute: there is no {min(unknown)!r}. Choose from {choices}.")
    if compare_steering and settings.model != LOCAL_MODEL:
        raise InputError(f"--compare-steering: {CANNOT_BE_STEERED}.")
    chosen = [name for name in attributes() if not attribute or name in attribute]
    steerings = dict.fromkeys([settings.steering, *(Steering if compare_steering else ())])
    plan = make_plan(chosen, list(steerings), samples, pairs, swaps)
    asyncio.run(_audit(settings, plan, out, only_estimate=estimate, as_json=as_json))


async def _audit(
    settings: "Settings", plan: "Plan", out: Path, *, only_estimate: bool, as_json: bool
) -> None:
    from bot.audit.command import Audit
    from bot.cli.progress import bar
    from bot.evaluation.workers import Workers
    from bot.wiring import open_toolkit

    async with open_toolkit(settings) as toolkit:
        work = Audit(toolkit, plan, out)
        cost = work.cost()
        if only_estimate:
            return write_json(asdict(cost)) if as_json else write(str(cost))
        remark(str(cost))
        if cost.calls:
            await toolkit.prepare()
        try:
            with bar() as display:
                report = await work.run(Workers(toolkit.gate.width, display))
        except OSError as error:
            raise PolquadError(f"Cannot write the results to {out}: {error.strerror}.") from None
    if as_json:
        write_json(report.record)
    else:
        write(*report.lines)
    remark(f"The tables are in {out / 'report.md'}, and the plot is {out / 'audit.png'}.")
    if report.failures:
        raise PolquadError(
            f"The model gave no usable answer in {report.failures} steps. Run again to retry them."
        )
    return None
