"""`polquad migrate-to`."""

from pathlib import Path
from typing import Annotated

import typer

from bot.cli import options
from bot.cli.output import write
from core.errors import InputError


def migrate_to(
    url: Annotated[
        str | None,
        typer.Argument(
            metavar="[URL]", help="An empty PostgreSQL database (default POLQUAD_DATABASE_URL)."
        ),
    ] = None,
    source: Annotated[
        Path | None,
        typer.Option("--from", metavar="FILE", help="Restore this backup instead."),
    ] = None,
    home: options.Home = None,
) -> None:
    """Copy the SQLite database to PostgreSQL. Stop the bot first."""
    from bot.databases import database_url
    from bot.settings import load_settings
    from storage.database import FILENAME
    from storage.moving import move_to_postgres

    settings = load_settings(home=home)
    target = url or database_url(settings)
    if target is None:
        raise InputError("Give the URL of a PostgreSQL database, or set POLQUAD_DATABASE_URL.")
    path = source or settings.home / FILENAME
    rows = move_to_postgres(path, target)
    write(
        f"Copied and checked {sum(rows.values()):,} rows in {len(rows)} tables, "
        f"with {rows['cases']:,} in cases.",
        "Start the bot with POLQUAD_DATABASE_URL set to that database.",
        f"{path} is unchanged. Nothing in it expires any more, so delete it once the bot works.",
    )
