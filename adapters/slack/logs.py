"""Logging that holds no message text and no secret."""

import logging
import re
import traceback

from core.chat.platform import NotStoredError
from core.errors import PolquadError

log = logging.getLogger("adapters.slack")

_URL = re.compile(r"\b(?:https?|wss?)://\S+")


def _without_urls(record: logging.LogRecord) -> bool:
    # Socket and response URLs are credentials, and tracebacks repeat them.
    record.msg, record.args = _URL.sub("<url>", record.getMessage()), None
    record.exc_info = None
    return True


def _closing_is_no_error(record: logging.LogRecord) -> bool:
    # An event that arrives as the socket closes goes unacknowledged, so Slack sends it again.
    if "closing transport" in record.getMessage():
        record.levelno, record.levelname = logging.WARNING, "WARNING"
    return True


# Slack's libraries log whole payloads at DEBUG, so theirs stays off whatever the root's level.
library_log = logging.getLogger("adapters.slack.library")
library_log.setLevel(logging.WARNING)
library_log.addFilter(_without_urls)
library_log.addFilter(_closing_is_no_error)


def log_failure(what: str, error: BaseException) -> None:
    """Log the kind and place of an error. Only our own errors' messages are safe to repeat."""
    if isinstance(error, NotStoredError):
        return
    if isinstance(error, PolquadError):
        log.error("Slack %s failed with %s: %s", what, type(error).__name__, error)
    else:
        frames = "".join(traceback.format_tb(error.__traceback__)).rstrip()
        log.error("Slack %s failed with %s\n%s", what, type(error).__name__, frames)
