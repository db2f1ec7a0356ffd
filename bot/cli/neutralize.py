"""`polquad neutralize`."""

import asyncio
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from bot import wording
from bot.cli import options
from bot.cli.output import labelled, write, write_json
from bot.cli.records import rewrite_record, score_record, usage_record
from core.result import Neutralization
from core.usage import Meter

if TYPE_CHECKING:
    from bot.settings import Settings


def neutralize(
    text: options.Text,
    strategy: Annotated[
        Literal["full", "unified", "naive"], typer.Option(help="How the rewrite is made.")
    ] = "full",
    agents: Annotated[
        str | None, typer.Option(metavar="AL,AR,LL,LR", help="The opinion agents that Full hears.")
    ] = None,
    tau: Annotated[
        float | None, typer.Option(metavar="N", help="The magnitude that counts as neutral.")
    ] = None,
    max_rewrites: Annotated[
        int | None, typer.Option(metavar="K", help="The most rewrites to try.")
    ] = None,
    as_json: options.Json = False,
    model: options.Model = None,
    home: options.Home = None,
) -> None:
    """Suggest a neutral rewrite of a text."""
    from bot.settings import load_settings

    settings = load_settings(
        agents=agents, tau=tau, max_rewrites=max_rewrites, model=model, home=home
    )
    meter = Meter()
    result = asyncio.run(_neutralize(settings, options.read_text(text), strategy, meter))
    if as_json:
        write_json(
            {
                "original": score_record(result.original),
                "verdict": result.verdict,
                **rewrite_record(result),
                "usage": usage_record(meter.total),
            }
        )
    else:
        write(labelled("Before", wording.reading(result.original)), *rewrite_lines(result))


def rewrite_lines(result: Neutralization, *, hide_position: bool = False) -> list[str]:
    conclusion = labelled("Result", wording.conclusion(result))
    if result.best is None:
        return [conclusion]
    after = labelled("After", wording.reading(result.best.score, hide_position=hide_position))
    return [labelled("Rewrite", result.best.text), after, conclusion]


async def _neutralize(
    settings: "Settings", text: str, strategy: str, meter: Meter
) -> Neutralization:
    from bot.cli.progress import spinner
    from bot.wiring import open_toolkit
    from core.loop import Progress, Stage

    async with open_toolkit(settings) as toolkit:
        await toolkit.prepare()
        with spinner() as display:
            task = display.add_task("Scoring")

            async def show(progress: Progress) -> None:
                is_hearing = progress.stage is Stage.OPINIONS
                step = "Hearing opinions" if is_hearing else f"Writing rewrite {progress.attempt}"
                display.update(task, description=step)

            return await toolkit.neutralizer.neutralize(
                text, toolkit.strategy(strategy), meter, on_progress=show
            )
