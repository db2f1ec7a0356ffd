import logging

from bot.logs import DiscreetFormatter


def test_neither_a_librarys_values_nor_an_errors_message_is_logged(caplog, monkeypatch):
    monkeypatch.setattr(caplog.handler, "formatter", DiscreetFormatter())
    words = "private words"
    logging.getLogger("library").warning("Could not send %s", words)
    logging.getLogger("library").warning(f"Could not send {words}")
    try:
        raise ValueError(words)
    except ValueError:
        logging.getLogger("bot.jobs").exception("Job %s failed.", "scoring:1")
    assert words not in caplog.text
    for kept in ("Could not send %s", "Job scoring:1 failed.", "ValueError", "test_logs.py"):
        assert kept in caplog.text
