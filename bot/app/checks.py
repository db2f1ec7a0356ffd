"""One result of `polquad doctor`, and how a failure to check becomes one."""

import asyncio
from collections.abc import AsyncIterator
from dataclasses import dataclass
from enum import StrEnum
from typing import Self

from bot.llm.providers import ModelChoice
from bot.logs import describe
from core.chat.platform import Channel
from storage.tables import CommunitySettings

# The libraries retry for minutes when a service is down.
PATIENCE_SECONDS = 90.0
NETWORK_FIX = "Check the network and the service's status, then try again."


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


def name_of(row: CommunitySettings) -> str:
    return f"{row.platform.title()} {row.community_id}"


def label_of(channel_id: str, channel: Channel | None) -> str:
    return f"#{channel.name}" if channel else channel_id


def subject_of(choice: ModelChoice) -> str:
    return "Fallback model" if choice.is_fallback else "Model"


async def guarded(
    subject: str, checks: AsyncIterator[Check], fix: str, seconds: float = PATIENCE_SECONDS
) -> AsyncIterator[Check]:
    try:
        while check := await asyncio.wait_for(anext(checks, None), seconds):
            yield check
    except TimeoutError:
        yield Check.failed(subject, f"There was no answer in {seconds:g} s.", NETWORK_FIX)
    except Exception as error:
        yield Check.of_error(subject, error, fix)
