"""`polquad init`, `doctor`, `run`, `console`, `worker` and `health`."""

import asyncio
import json
import logging
from collections import Counter
from collections.abc import Callable
from contextlib import aclosing, closing
from http.client import HTTPConnection, HTTPException
from typing import TYPE_CHECKING, Annotated

import typer

from bot.cli import options
from bot.logs import configure_logging
from bot.terminal import labelled, remark, write, write_json
from core.errors import InputError, PolquadError

if TYPE_CHECKING:
    from bot.app.checks import Check
    from bot.settings import Fault, Settings

_TIMEOUT_SECONDS = 10
_LOOPBACK_OF = {"0.0.0.0": "127.0.0.1", "::": "::1"}


def init() -> None:
    """Ask for the tokens, the model and the threshold, and save them in .env."""
    from bot.app.interview import interview

    interview()


def doctor(
    live: Annotated[
        bool,
        typer.Option("--live", help="Also try real calls in the review channel, and one rewrite."),
    ] = False,
    as_json: options.Json = False,
    model: options.Model = None,
    home: options.Home = None,
) -> None:
    """Check the settings, tokens, channels, model and database, and say how to fix each."""
    from bot.app.checks import Check, Verdict
    from bot.settings import load_valid_settings

    verdicts: Counter[Verdict] = Counter()

    def show(check: Check) -> None:
        verdicts[check.verdict] += 1
        (_write_check_record if as_json else _write_check)(check)

    settings, faults = load_valid_settings(model=model, home=home)
    for fault in faults:
        show(Check.failed("Settings", fault.problem, "Correct it or remove it."))
    if not faults:
        show(Check.passed("Settings", "All are valid."))
    asyncio.run(_examine(settings, faults, show, live=live))
    if not as_json:
        write("", ", ".join(f"{verdict}: {verdicts[verdict]}" for verdict in Verdict))
    if verdicts[Verdict.FAILED]:
        raise typer.Exit(2 if faults else 1)


async def _examine(
    settings: "Settings", faults: list["Fault"], show: Callable[["Check"], None], *, live: bool
) -> None:
    from bot.app.doctor import Examination

    async with aclosing(Examination(settings, faults, live=live).checks()) as checks:
        async for check in checks:
            show(check)


def _write_check(check: "Check") -> None:
    verdict = check.verdict.upper() if check.verdict == "failed" else check.verdict
    write(labelled(verdict, f"{check.subject}: {check.detail}"))
    if check.fix:
        write(labelled("", f"Fix: {check.fix}"))


def _write_check_record(check: "Check") -> None:
    write_json(
        {"check": check.subject, "status": check.verdict, "detail": check.detail, "fix": check.fix}
    )


def run(
    threshold: options.Threshold = None, model: options.Model = None, home: options.Home = None
) -> None:
    """Serve Discord, Slack or both, until stopped."""
    from bot.app.process import serve
    from bot.settings import load_settings

    settings = load_settings(threshold=threshold, model=model, home=home)
    configure_logging(logging.INFO, as_json=settings.log_format == "json")
    asyncio.run(serve(settings))


def console(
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
    from bot.app.process import console_link, serve_console
    from bot.settings import load_settings

    def announce(address: str) -> None:
        remark("Open this link within 10 minutes. It works once. Ctrl-C stops the console.")
        write(address)

    settings = load_settings(console_port=port, model=model, home=home)
    if link:
        write(asyncio.run(console_link(settings)))
    else:
        asyncio.run(serve_console(settings, announce))


def worker(
    threshold: options.Threshold = None, model: options.Model = None, home: options.Home = None
) -> None:
    """Take jobs from a bot on PostgreSQL, until stopped."""
    from bot.settings import load_settings

    settings = load_settings(threshold=threshold, model=model, home=home)
    if settings.database_url is None:
        raise InputError(
            "A worker needs PostgreSQL: set POLQUAD_DATABASE_URL, as for `polquad run`. "
            "On SQLite, `polquad run` does all the work, and `polquad migrate-to` moves its data."
        )

    from bot.app.process import work

    configure_logging(logging.INFO, as_json=settings.log_format == "json")
    asyncio.run(work(settings))


def health(as_json: options.Json = False) -> None:
    """Ask the running bot how it is. Exits 1 if it needs a restart."""
    from bot.settings import load_settings

    settings = load_settings()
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
