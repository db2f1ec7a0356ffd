"""`polquad doctor`."""

import asyncio
from collections import Counter
from collections.abc import Callable
from contextlib import aclosing
from typing import TYPE_CHECKING

import typer

from bot.checkup.check import Check, Verdict
from bot.cli import options
from bot.cli.output import labelled, write, write_json

if TYPE_CHECKING:
    from bot.settings import Fault, Settings


def doctor(
    as_json: options.Json = False, model: options.Model = None, home: options.Home = None
) -> None:
    """Check the settings, tokens, channels, model and database, and say how to fix each."""
    from bot.settings import load_valid_settings

    verdicts: Counter[Verdict] = Counter()

    def show(check: Check) -> None:
        verdicts[check.verdict] += 1
        (_write_json if as_json else _write_text)(check)

    settings, faults = load_valid_settings(model=model, home=home)
    for fault in faults:
        show(Check.failed("Settings", fault.problem, "Correct it or remove it."))
    if not faults:
        show(Check.passed("Settings", "All are valid."))
    asyncio.run(_examine(settings, faults, show))
    if not as_json:
        write("", ", ".join(f"{verdict}: {verdicts[verdict]}" for verdict in Verdict))
    if verdicts[Verdict.FAILED]:
        raise typer.Exit(2 if faults else 1)


async def _examine(
    settings: "Settings", faults: list["Fault"], show: Callable[[Check], None]
) -> None:
    from bot.checkup.examination import Examination

    async with aclosing(Examination(settings, faults).checks()) as checks:
        async for check in checks:
            show(check)


def _write_text(check: Check) -> None:
    verdict = check.verdict.upper() if check.verdict is Verdict.FAILED else check.verdict
    write(labelled(verdict, f"{check.subject}: {check.detail}"))
    if check.fix:
        write(labelled("", f"Fix: {check.fix}"))


def _write_json(check: Check) -> None:
    write_json(
        {"check": check.subject, "status": check.verdict, "detail": check.detail, "fix": check.fix}
    )
