"""Logging that holds no message text and no secret."""

import logging
import re

from adapters.failures import PlatformLog

log = PlatformLog("slack")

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
