"""Logging to standard error that holds no message text and no secret."""

import json
import logging
import sys
import traceback
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

from core.errors import PlatformError, PolquadError, StorageError

_OUR_PACKAGES = ("adapters", "bot", "core", "storage")

QUIET_SECONDS = 600


def describe(error: BaseException) -> str:
    """Only our own errors' messages are known to be safe to repeat."""
    if isinstance(error, PolquadError):
        return str(error)
    return f"Unexpected {type(error).__name__}."


class DiscreetFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        time = self.formatTime(record, "%Y-%m-%d %H:%M:%S")
        line = f"{time} {record.levelname} {record.name}: {_message(record)}"
        if record.exc_info and (error := record.exc_info[1]):
            frames = "".join(traceback.format_tb(error.__traceback__))
            line += f"\n{frames}{describe(error)}"
        return line


class JsonFormatter(logging.Formatter):
    """One object a line, which says no more than the text does."""

    def format(self, record: logging.LogRecord) -> str:
        time = datetime.fromtimestamp(record.created, UTC)
        entry: dict[str, object] = {
            "time": time.isoformat(timespec="milliseconds"),
            "level": record.levelname,
            "logger": record.name,
            "message": _message(record),
        }
        if record.exc_info and (error := record.exc_info[1]):
            entry["error"] = describe(error)
            entry["traceback"] = "".join(traceback.format_tb(error.__traceback__))
        return json.dumps(entry)


class _StandardError(logging.Handler):
    """Looks the stream up each time, because a progress display replaces it."""

    def emit(self, record: logging.LogRecord) -> None:
        # A log on a full disk or a closed pipe must not fail the work that it describes.
        with suppress(OSError):
            if sys.stderr:
                # One write, so that the lines of two threads cannot mix.
                sys.stderr.write(self.format(record) + "\n")
                sys.stderr.flush()


def configure_logging(level: int, *, as_json: bool = False) -> None:
    handler = _StandardError()
    handler.setFormatter(JsonFormatter() if as_json else DiscreetFormatter())
    if level <= logging.INFO:
        # Only the commands that run for days log this much.
        handler.addFilter(RepeatedFaultFilter())
    root = logging.getLogger()
    root.handlers = [h for h in root.handlers if not isinstance(h, _StandardError)] + [handler]
    root.setLevel(logging.WARNING)
    for package in _OUR_PACKAGES:
        logging.getLogger(package).setLevel(level)
    logging.captureWarnings(as_json)


def logs_are_json() -> bool:
    handlers = logging.getLogger().handlers
    return any(isinstance(handler.formatter, JsonFormatter) for handler in handlers)


def _message(record: logging.LogRecord) -> str:
    if record.name.partition(".")[0] in _OUR_PACKAGES:
        return record.getMessage()
    # A library's values may be payloads or URLs with tokens, so only its template is shown.
    place = f"({Path(record.pathname).name}:{record.lineno})"
    return f"{record.msg} {place}" if record.args else place


class RepeatedFaultFilter(logging.Filter):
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
    is_ours = record.name.partition(".")[0] in _OUR_PACKAGES
    # Slack's libraries write to a logger that we give them.
    if is_ours and not record.name.endswith(".library"):
        return None
    return f"{record.pathname}:{record.lineno}"
