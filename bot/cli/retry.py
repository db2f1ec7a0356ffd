"""`polquad retry`."""

import asyncio

import typer

from bot.cli import options


def retry(
    as_json: options.Json = False, model: options.Model = None, home: options.Home = None
) -> None:
    """Rerun the scores and rewrites that failed. The bot may be running or not."""
    from bot.cli.retrying import retry_all
    from bot.settings import load_settings

    if not asyncio.run(retry_all(load_settings(model=model, home=home), as_json=as_json)):
        raise typer.Exit(1)
