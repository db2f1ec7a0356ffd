import io
import os
import signal
import subprocess
import sys
import time

import pytest
from filelock import FileLock

from tests.support.provider import HANG
from tests.support.samples import STRIDENT

COMMAND = (sys.executable, "-m", "bot.cli")


def assert_refused(ran, words):
    assert (ran.status, ran.out, ran.err.count("\n")) == (2, "", 1), ran
    assert words in ran.err


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["score", " "], "empty"),
        (["score", "caf\udce9"], "UTF-8"),
        (["score", "x" * 100_001], "100,000"),
        (["score"], "TEXT"),
        (["score", "text", "--threshold", "nan"], "--threshold"),
        (["score", "text", "--threshold", "-1"], "--threshold"),
        (["neutralize", "text", "--strategy", "best"], "--strategy"),
        (["neutralize", "text", "--max-rewrites", "0"], "--max-rewrites"),
        (["scan", "missing.csv"], "missing.csv"),
        (["scan", "missing.csv", "--limit", "-1"], "--limit"),
        (["cases", "--json", "--csv"], "not both"),
        (["run"], "DISCORD_TOKEN"),
        (["frobnicate"], "frobnicate"),
    ],
    ids=lambda value: value if isinstance(value, str) else value[0],
)
def test_bad_arguments(polquad, arguments, words):
    assert_refused(polquad(*arguments), words)


def test_standard_input_that_is_not_utf8(polquad, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(b"caf\xe9")))
    assert_refused(polquad("score", "-"), "UTF-8")


def test_a_home_that_cannot_be_made(polquad, home):
    home.write_text("a file")
    assert_refused(polquad("cases", "--home", home / "inside"), "POLQUAD_HOME")


def test_a_corrupt_database_is_left_untouched(polquad, home):
    home.mkdir()
    (home / "polquad.db").write_bytes(b"rubbish" * 1000)
    assert_refused(polquad("cases"), "not a database")
    assert (home / "polquad.db").read_bytes() == b"rubbish" * 1000


def test_a_second_run_in_one_home(polquad, environment, home, llm):
    environment.update(
        SLACK_BOT_TOKEN="xoxb-1", SLACK_APP_TOKEN="xapp-1", POLQUAD_SLACK_API_URL=llm.url
    )
    home.mkdir()
    with FileLock(home / "run.lock"):
        assert_refused(polquad("run"), "Another `polquad run`")


def test_help_loads_nothing_heavy(environment):
    script = "import sys, bot.cli; bot.cli.main(['--help']); print(*sys.modules)"
    output = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout
    heavy = {"litellm", "discord", "slack_bolt", "sqlalchemy", "numpy", "dbos", "pydantic"}
    assert "Usage: polquad" in output and not heavy & set(output.split())


def test_a_closed_pipe_ends_quietly(environment):
    reader, writer = os.pipe()
    os.close(reader)
    ran = subprocess.run([*COMMAND, "cases", "--csv"], stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (ran.returncode, ran.stderr) == (141, b"")


@pytest.mark.faults
def test_ctrl_c_ends_with_one_line(environment, llm):
    environment.update(llm.env)
    llm.fault = HANG
    with subprocess.Popen(
        [*COMMAND, "score", STRIDENT],
        stderr=subprocess.PIPE,
        # A test run in the background would otherwise pass on its own deafness to Ctrl-C.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        while not llm.requests and process.poll() is None:
            time.sleep(0.05)
        process.send_signal(signal.SIGINT)
        assert (process.stderr.read(), process.wait()) == (b"polquad: Interrupted.\n", 130)
