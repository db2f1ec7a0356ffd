"""`polquad init`, `doctor`, `run`, `console`, `worker` and `health`."""

import json
import logging
from contextlib import closing
from http.client import HTTPConnection, HTTPException
from typing import Annotated

import typer

from bot.cli import options
from bot.logs import configure_logging
from bot.terminal import write, write_json
from core.errors import InputError, PolquadError

_TIMEOUT_SECONDS = 10
_LOOPBACK_OF = {"0.0.0.0": "127.0.0.1", "::": "::1"}


def init() -> None:
    """Ask for the tokens, the model and the threshold, and save them in .env."""
    from bot.app.interview import interview

    interview()


async def doctor(
    live: Annotated[
        bool,
        typer.Option("--live", help="Also try real calls in the review channel, and one rewrite."),
    ] = False,
    as_json: options.Json = False,
    model: options.Model = None,
    home: options.Home = None,
) -> None:
    """Check the settings, tokens, channels, model and database, and say how to fix each."""
    from bot.app.doctor import Examination
    from bot.settings_loading import load_valid_settings

    settings, faults = load_valid_settings(model=model, home=home)
    if not await Examination(settings, faults, live=live).passes(as_json=as_json):
        raise typer.Exit(2 if faults else 1)


async def run(
    threshold: options.Threshold = None, model: options.Model = None, home: options.Home = None
) -> None:
    """Serve Discord, Slack or both, until stopped."""
    from bot.app.process import serve, until_stopped

    settings = options.load_settings(threshold=threshold, model=model, home=home)
    configure_logging(logging.INFO, as_json=settings.log_format == "json")
    await until_stopped(serve(settings), drain_seconds=settings.drain_seconds)


async def console(
    port: Annotated[
        int | None, typer.Option(metavar="N", min=0, max=65535, help="The port (default 8642).")
    ] = None,
    link: Annotated[
        bool, typer.Option("--link", help="Only print a new link for the console that is running.")
    ] = False,
    model: options.Model = None,
    home: options.Home = None,
) -> None:
    """Serve the review console for the data folder, and print a one-time sign-in link."""
    from bot.app.process import console_link, serve_console, until_stopped

    settings = options.load_settings(console_port=port, model=model, home=home)
    if link:
        write(await console_link(settings))
    else:
        await until_stopped(serve_console(settings), drain_seconds=0)


async def worker(
    threshold: options.Threshold = None, model: options.Model = None, home: options.Home = None
) -> None:
    """Take jobs from a bot on PostgreSQL, until stopped."""
    settings = options.load_settings(threshold=threshold, model=model, home=home)
    if settings.database_url is None:
        raise InputError(
            "A worker needs PostgreSQL: set POLQUAD_DATABASE_URL, as for `polquad run`. "
            "On SQLite, `polquad run` does all the work, and `polquad migrate-to` moves its data."
        )

    from bot.app.process import until_stopped, work

    configure_logging(logging.INFO, as_json=settings.log_format == "json")
    await until_stopped(work(settings), drain_seconds=settings.drain_seconds)


def health(as_json: options.Json = False) -> None:
    """Ask the running bot how it is. Exits 1 if it needs a restart."""
    settings = options.load_settings()
    host, port = settings.monitor_host, settings.monitor_port
    if not port:
        raise InputError("POLQUAD_MONITOR_PORT is 0, which turns the health endpoint off.")
    try:
        connection = HTTPConnection(_LOOPBACK_OF.get(host, host), port, timeout=_TIMEOUT_SECONDS)
        with closing(connection):
            connection.request("GET", "/health")
            response = connection.getresponse()
            answer = json.load(response)
            lines = [answer["status"], *answer["problems"]]
    except (OSError, HTTPException, ValueError, LookupError, TypeError):
        raise PolquadError(f"No polquad process answers on {host}, port {port}.") from None
    if as_json:
        write_json(answer)
    else:
        write(*lines)
    if response.status != 200:
        raise typer.Exit(1)
