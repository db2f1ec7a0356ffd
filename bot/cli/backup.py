"""`polquad backup`."""

import signal
from pathlib import Path
from typing import Annotated

import typer

from bot.cli import options
from bot.cli.output import write


def backup(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="The SQLite file to write.")],
    force: Annotated[bool, typer.Option("--force", help="Replace FILE if it exists.")] = False,
    home: options.Home = None,
) -> None:
    """Copy the database to a file. The bot may be running."""
    from bot.databases import database_url
    from bot.settings import load_settings
    from storage.backup import back_up

    settings = load_settings(home=home)
    # So that the unfinished copy is removed, as it is after Ctrl-C.
    usual = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        back_up(settings.home, database_url(settings), file, replace=force)
    finally:
        signal.signal(signal.SIGTERM, usual)
    write(f"Backed up to {file} ({file.stat().st_size / 1e6:,.1f} MB).")
    if settings.encryption_key:
        write("Restoring it needs the same POLQUAD_ENCRYPTION_KEY, which is not in the file.")
