"""`polquad erase`, for those who cannot ask in chat: a member who has left, a scanned file."""

import asyncio
from typing import Annotated

import typer

from bot.cli import options


def erase(
    community: Annotated[
        str | None,
        typer.Argument(
            metavar="[COMMUNITY]", help="Such as discord:1234. Leave it out to list them."
        ),
    ] = None,
    member: Annotated[
        str | None, typer.Option(metavar="ID", help="Erase only this member's data.")
    ] = None,
    yes: Annotated[bool, typer.Option("--yes", help="Confirm. It cannot be undone.")] = False,
    home: options.Home = None,
) -> None:
    """Erase a community's data, or one member's."""
    from bot.cli import erasing
    from bot.settings import load_settings

    asyncio.run(erasing.erase(load_settings(home=home), community, member, confirmed=yes))
