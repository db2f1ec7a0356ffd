"""`polquad scan`."""

from contextlib import aclosing
from itertools import islice
from pathlib import Path
from typing import Annotated

import typer

from bot.cli import options
from bot.terminal import bar
from core.errors import BudgetError, PolquadError


async def scan(
    file: Annotated[
        Path,
        typer.Argument(
            metavar="FILE", help="A chat export, a folder of them, JSON Lines, CSV or text."
        ),
    ],
    threshold: options.Threshold = None,
    limit: Annotated[
        int | None, typer.Option(metavar="N", min=0, max=10**12, help="Stop after N messages.")
    ] = None,
    no_rewrite: Annotated[
        bool, typer.Option("--no-rewrite", help="Flag posts without rewriting them.")
    ] = False,
    no_screen: Annotated[
        bool, typer.Option("--no-screen", help="Score every message, ordinary chat included.")
    ] = False,
    column: Annotated[
        str | None, typer.Option(metavar="NAME", help="The column or key that holds the text.")
    ] = None,
    as_json: options.Json = False,
    model: options.Model = None,
    home: options.Home = None,
) -> None:
    """Flag and rewrite the posts in a file. A rerun resumes."""
    from adapters.exports import read_export
    from bot.cli.scan_output import ScanReport
    from bot.runtime import open_runtime
    from bot.scanning.scan import Scan

    settings = options.load_settings(threshold=threshold, model=model, home=home)
    export = read_export(file, column=column)
    # Counting first also finds a broken file before any model is fetched or paid.
    total = sum(1 for _ in islice(export, limit))
    report = ScanReport(as_json=as_json)
    try:
        async with open_runtime(settings) as runtime:
            scanning = Scan(runtime, export.name, screens=not no_screen, rewrite=not no_rewrite)
            if not no_rewrite:
                await runtime.models.prepare_rewrites()
            elif scanning.relies_on_model:
                await runtime.prepare()
            with bar() as display:
                task = display.add_task("Scanning", total=total)
                async with aclosing(scanning.lines(islice(export, limit))) as lines:
                    async for line in lines:
                        report.add(line)
                        display.advance(task)
            await runtime.database.flush_log()
    except BudgetError as error:
        raise PolquadError(f"Stopped. {error} Run the same command then to resume.") from None
    report.summarise()
    if report.has_failures:
        raise typer.Exit(1)
