"""What every platform does about a failure: log it without any text, or wait it out."""

import logging
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from tenacity import AsyncRetrying, RetryCallState, retry_if_exception_type
from tenacity.wait import WaitBaseT

from core.chat.platform import NotStoredError
from core.errors import PlatformError, PolquadError


class PlatformLog(logging.LoggerAdapter[logging.Logger]):
    def __init__(self, platform: str) -> None:
        super().__init__(logging.getLogger(f"adapters.{platform}"))
        self._platform = platform.title()

    def failure(self, activity: str, error: BaseException) -> None:
        """Say what failed and where. Only our own errors' messages are safe to repeat."""
        if isinstance(error, NotStoredError):
            return
        frames = traceback.extract_tb(error.__traceback__)
        places = " > ".join(f"{Path(frame.filename).name}:{frame.lineno}" for frame in frames)
        reason = error if isinstance(error, PolquadError) else type(error).__name__
        self.error("%s %s failed: %s (%s)", self._platform, activity, reason, places)

    @contextmanager
    def failures(self, activity: str, kind: type[Exception]) -> Iterator[None]:
        """An error of this kind is logged, and only ends the block."""
        try:
            yield
        except kind as error:
            self.failure(activity, error)


def through_outages(log: PlatformLog, wait: WaitBaseT) -> AsyncRetrying:
    """Repeats a call for as long as it raises `PlatformError`."""

    def warn(attempt: RetryCallState) -> None:
        log.warning("%s Trying again shortly.", attempt.outcome and attempt.outcome.exception())

    return AsyncRetrying(retry=retry_if_exception_type(PlatformError), wait=wait, before_sleep=warn)
