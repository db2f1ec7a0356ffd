"""`polquad fit-screen`."""

from pathlib import Path
from typing import Annotated

import typer

from bot.cli.output import write
from core.errors import InputError


def fit_screen(
    train_folder: Annotated[
        Path, typer.Argument(metavar="TRAIN_FOLDER", help="The public training files.")
    ],
    out: Annotated[Path, typer.Option(metavar="FILE", help="Where to write the weights.")],
    examples: Annotated[
        list[Path] | None,
        typer.Option(
            metavar="FILE",
            help='More examples, as JSON Lines with "text" and "political". May be repeated. '
            "Never use a community's messages.",
        ),
    ] = None,
) -> None:
    """Refit the first screen from public data and examples."""
    from adapters.models.encoder import SentenceEncoder
    from adapters.models.screen.fitting import fit
    from adapters.models.screen.weights import write_weights
    from bot.cli.progress import spinner

    # Fitting takes minutes, so a mistyped path is reported first.
    if out.is_dir() or not out.parent.is_dir():
        raise InputError(f"Cannot write {out}. Give --out a file in a folder that exists.")
    with spinner() as display:
        display.add_task("Fitting the screen")
        result = fit.fit_screen(SentenceEncoder(), train_folder, examples or ())
    write_weights(result.weights, out)
    write(
        f"Wrote {out}, with a cut-off of {result.weights.cutoff:g}. Held-out posts that pass:",
        *(f"  {group}: {rate:.1%}" for group, rate in result.held_out_pass_rates.items()),
    )
