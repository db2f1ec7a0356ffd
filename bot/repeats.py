"""Keeps a lasting fault from flooding the log."""

import logging

from core.errors import PlatformError
from storage.outage import StorageError

QUIET_SECONDS = 600


class Repeats(logging.Filter):
    """Lets a fault of the database, a platform or a library through once in ten minutes."""

    def __init__(self) -> None:
        super().__init__()
        self._shown_at: dict[str, float] = {}

    def filter(self, record: logging.LogRecord) -> bool:
        fault = _fault_in(record) if record.levelno >= logging.WARNING else None
        if fault is None:
            return True
        recent = record.created - QUIET_SECONDS
        if self._shown_at.get(fault, recent) > recent:
            return False
        still_quiet = {key: at for key, at in self._shown_at.items() if at > recent}
        self._shown_at = still_quiet | {fault: record.created}
        return True


def _fault_in(record: logging.LogRecord) -> str | None:
    raised = record.exc_info[1] if record.exc_info else None
    for value in (raised, *(record.args or ())):
        if isinstance(value, StorageError | PlatformError):
            return str(value)
    is_ours = record.name.partition(".")[0] in ("adapters", "bot", "core", "storage")
    # Slack's libraries write to a logger that we give them.
    if is_ours and not record.name.endswith(".library"):
        return None
    return f"{record.pathname}:{record.lineno}"
