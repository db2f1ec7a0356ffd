"""`polquad cases`."""

import asyncio
from typing import Annotated

import typer

from bot.cli import options
from core.errors import InputError


def cases(
    as_json: options.Json = False,
    as_csv: Annotated[
        bool, typer.Option("--csv", help="Write CSV that is safe to open in a spreadsheet.")
    ] = False,
    home: options.Home = None,
) -> None:
    """List the stored cases."""
    if as_json and as_csv:
        raise InputError("Choose --json or --csv, not both.")

    from bot.cli import case_listing
    from bot.settings import load_settings

    listing = case_listing.as_json if as_json else case_listing.as_text
    asyncio.run((case_listing.as_csv if as_csv else listing)(load_settings(home=home)))
