"""Logging to standard error that holds no message text and no secret."""

import logging
import sys
import traceback
from pathlib import Path

from core.errors import PolquadError

_OUR_PACKAGES = ("adapters", "bot", "core", "storage")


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


class _StandardError(logging.Handler):
    """Looks the stream up each time, because a progress display replaces it."""

    def emit(self, record: logging.LogRecord) -> None:
        if sys.stderr:
            print(self.format(record), file=sys.stderr, flush=True)


def configure_logging(level: int) -> None:
    handler = _StandardError()
    handler.setFormatter(DiscreetFormatter())
    root = logging.getLogger()
    root.handlers = [h for h in root.handlers if not isinstance(h, _StandardError)] + [handler]
    root.setLevel(logging.WARNING)
    for package in _OUR_PACKAGES:
        logging.getLogger(package).setLevel(level)


def _message(record: logging.LogRecord) -> str:
    if record.name.partition(".")[0] in _OUR_PACKAGES:
        return record.getMessage()
    # A library's values may be payloads or URLs with tokens, so only its template is shown.
    place = f"({Path(record.pathname).name}:{record.lineno})"
    return f"{record.msg} {place}" if record.args else place
