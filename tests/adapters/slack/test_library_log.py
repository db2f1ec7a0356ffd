import pytest

from adapters.slack.logs import library_log


@pytest.mark.parametrize(
    ("cause", "level"), [("Cannot write to closing transport", "WARNING"), ("broken", "ERROR")]
)
def test_only_a_closing_socket_is_no_error(caplog, cause, level):
    library_log.error("Failed to run a request listener: %s", cause)
    assert [record.levelname for record in caplog.records] == [level]
