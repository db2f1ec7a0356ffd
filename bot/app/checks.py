"""Prints the results of `polquad doctor`, and makes one of a failure to check."""

import asyncio
from collections import Counter
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import Self

from bot.logs import describe
from bot.terminal import labelled, write, write_json

NETWORK_FIX = "Check the network and the service's status, then try again."


class Verdict(StrEnum):
    OK = "ok"
    # The bot will run.
    WARNING = "warning"
    FAILED = "failed"


@dataclass(frozen=True)
class Checks:
    """The results about one subject. Those made with `about` share its tally."""

    subject: str
    as_json: bool
    tally: Counter[Verdict] = field(default_factory=Counter)
    # The running timers of `guarded`, each with its seconds.
    _timers: dict[asyncio.Timeout, float] = field(default_factory=dict)

    def about(self, subject: str) -> Self:
        return replace(self, subject=subject)

    def passed(self, detail: str) -> None:
        self._note(Verdict.OK, detail, None)

    def warning(self, detail: str, fix: str) -> None:
        self._note(Verdict.WARNING, detail, fix)

    def failed(self, detail: str, fix: str) -> None:
        self._note(Verdict.FAILED, detail, fix)

    @asynccontextmanager
    async def guarded(self, usual_fix: str, seconds: float | None = None) -> AsyncIterator[None]:
        """An error, or over `seconds` without a result, ends the block with a failed check."""
        try:
            async with asyncio.timeout(seconds) as timer:
                if seconds:
                    self._timers[timer] = seconds
                try:
                    yield
                finally:
                    self._timers.pop(timer, None)
        except Exception as error:
            if seconds and isinstance(error, TimeoutError):
                self.failed(f"There was no answer in {seconds:g} s.", NETWORK_FIX)
            else:
                self.failed(*split_advice(describe(error), usual_fix))

    def _note(self, verdict: Verdict, detail: str, fix: str | None) -> None:
        self.tally[verdict] += 1
        for timer, seconds in self._timers.items():
            if not timer.expired():
                timer.reschedule(asyncio.get_running_loop().time() + seconds)
        if self.as_json:
            write_json({"check": self.subject, "status": verdict, "detail": detail, "fix": fix})
            return
        label = verdict.upper() if verdict is Verdict.FAILED else verdict
        write(labelled(label, f"{self.subject}: {detail}"))
        if fix:
            write(labelled("", f"Fix: {fix}"))


def split_advice(message: str, usual_fix: str) -> tuple[str, str]:
    """Our messages give their fix, if they know one, after their first sentence."""
    problem, stop, fix = message.partition(". ")
    return problem + stop.strip(), fix or usual_fix
