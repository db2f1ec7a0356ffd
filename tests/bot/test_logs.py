import json
import logging
from datetime import datetime, timedelta

import pytest

from bot.logs import configure_logging
from bot.terminal import complain

WORDS = "private words"


@pytest.fixture(autouse=True)
def own_handlers(monkeypatch):
    monkeypatch.setattr(logging.getLogger(), "handlers", [])
    yield
    configure_logging(logging.WARNING)


def log_a_library_and_an_error():
    logging.getLogger("library").warning("Could not send %s", WORDS)
    logging.getLogger("library").warning(f"Could not send {WORDS}")
    try:
        raise ValueError(WORDS)
    except ValueError:
        logging.getLogger("bot.jobs").exception("Job %s failed.", "scoring:1")


@pytest.mark.parametrize("as_json", [False, True])
def test_neither_a_librarys_values_nor_an_errors_message_is_logged(capsys, as_json):
    configure_logging(logging.INFO, as_json=as_json)
    log_a_library_and_an_error()
    logged = capsys.readouterr().err
    assert WORDS not in logged
    for kept in ("Could not send %s", "Job scoring:1 failed.", "ValueError", "test_logs.py"):
        assert kept in logged


def test_json_logs_are_one_object_a_line_to_the_last_complaint(capsys):
    configure_logging(logging.INFO, as_json=True)
    log_a_library_and_an_error()
    complain("There is\nno platform.")
    *_, failure, complaint = entries = list(map(json.loads, capsys.readouterr().err.splitlines()))
    assert [entry["level"] for entry in entries] == ["WARNING", "WARNING", "ERROR", "ERROR"]
    assert (failure["logger"], failure["error"]) == ("bot.jobs", "Unexpected ValueError.")
    assert datetime.fromisoformat(failure["time"]).utcoffset() == timedelta(0)
    assert complaint["message"] == "There is\nno platform."


def test_a_log_that_cannot_be_written_fails_nothing(monkeypatch):
    attempts = []

    class FullDisk:
        def write(self, line):
            attempts.append(line)
            raise OSError(28, "No space left on device")

    configure_logging(logging.INFO)
    monkeypatch.setattr("sys.stderr", FullDisk())
    logging.getLogger("bot.jobs").info("Done.")
    assert len(attempts) == 1
