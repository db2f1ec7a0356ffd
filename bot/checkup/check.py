"""The result of one check."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Self

from bot.logs import describe


class Verdict(StrEnum):
    OK = "ok"
    # The bot will run.
    WARNING = "warning"
    FAILED = "failed"


@dataclass(frozen=True)
class Check:
    subject: str
    verdict: Verdict
    detail: str
    fix: str | None = None

    @classmethod
    def passed(cls, subject: str, detail: str) -> Self:
        return cls(subject, Verdict.OK, detail)

    @classmethod
    def warning(cls, subject: str, detail: str, fix: str) -> Self:
        return cls(subject, Verdict.WARNING, detail, fix)

    @classmethod
    def failed(cls, subject: str, detail: str, fix: str) -> Self:
        return cls(subject, Verdict.FAILED, detail, fix)

    @classmethod
    def of_error(cls, subject: str, error: Exception, usual_fix: str) -> Self:
        return cls.failed(subject, *split_advice(describe(error), usual_fix))


def split_advice(message: str, usual_fix: str) -> tuple[str, str]:
    """Our messages give their fix, if they know one, after their first sentence."""
    problem, stop, fix = message.partition(". ")
    return problem + stop.strip(), fix or usual_fix
