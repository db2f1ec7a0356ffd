import io
import os
import pty
import select
import signal
import stat
import subprocess
import sys
from pathlib import Path

import pytest
from dotenv import dotenv_values

from bot.settings_loading import load_settings

ENV = Path(".env")
OLD = "# Ours\nOTHER='a b'\n\nexport DISCORD_TOKEN=old\nPOLQUAD_ENCRYPTION_KEY=0123456789abcdef"


@pytest.fixture
def init(polquad, environment, monkeypatch):
    for name in ("POLQUAD_MODEL", "POLQUAD_API_BASE", "GEMINI_API_KEY", "GOOGLE_API_KEY"):
        environment.pop(name, None)

    def answer(*lines):
        typed = "".join(f"{line}\n" for line in lines).encode(errors="surrogateescape")
        monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(typed)))
        return polquad("init")

    return answer


def test_the_answers_become_the_settings(init, environment):
    ran = init("d.token", "xoxb-1", "xapp-2", "gemini/gemini-2.5-flash", "", "g#k y", "8", "", "")
    settings = load_settings()
    assert (ran.status, settings.model, settings.threshold) == (0, "gemini/gemini-2.5-flash", 8)
    tokens = (settings.discord_token, settings.slack_bot_token, settings.slack_app_token)
    assert [token.get_secret_value() for token in tokens] == ["d.token", "xoxb-1", "xapp-2"]
    assert environment["GEMINI_API_KEY"] == "g#k y"
    assert stat.S_IMODE(ENV.stat().st_mode) == 0o600
    for secret in ("d.token", "xoxb-1", "g#k y", settings.encryption_key.get_secret_value()):
        assert secret not in ran.out + ran.err


def test_a_bad_answer_is_explained_and_asked_again(init):
    ran = init(
        *("Bot abc", "\udcff", "a${HOME}", "abc"),
        *("xapp-1", "xoxb-1", "", "xapp-1"),
        *("no-such-model", "openai/mine", "localhost:1", "http://127.0.0.1:1/v1", ""),
        *("nan", "15", "6.5"),
        *("perhaps", "y", "short", "a key that is long enough"),
    )
    for reason in ("not a token", "cannot hold", "xoxb-", "needed", "Unknown model", "at most"):
        assert reason in ran.err
    assert dotenv_values(ENV) == {
        "DISCORD_TOKEN": "abc",
        "SLACK_BOT_TOKEN": "xoxb-1",
        "SLACK_APP_TOKEN": "xapp-1",
        "POLQUAD_MODEL": "openai/mine",
        "POLQUAD_API_BASE": "http://127.0.0.1:1/v1",
        "POLQUAD_THRESHOLD": "6.5",
        "POLQUAD_ENCRYPTION_KEY": "a key that is long enough",
    }


def test_the_rest_of_the_file_and_the_key_are_kept(init):
    Path("linked").write_text(OLD)
    ENV.symlink_to("linked")
    Path("polquad.toml").write_text("threshold = 9")
    assert init("new", "", "", "").status == 0
    kept = OLD.replace("export DISCORD_TOKEN=old", "DISCORD_TOKEN=new")
    assert Path("linked").read_text() == f"{kept}\nPOLQUAD_MODEL=local\n"
    assert load_settings().threshold == 9


def test_another_model_does_not_inherit_the_server(init):
    ENV.write_text("POLQUAD_MODEL=openai/mine\nPOLQUAD_API_BASE=http://127.0.0.1:1\n")
    assert init("", "", "gemini/gemini-2.5-flash", "", "key", "", "no").status == 0
    assert load_settings().api_base is None


def test_the_end_of_input_keeps_new_answers_and_replaces_nothing(init):
    ENV.write_text(OLD)
    ran = init("mistake", "xoxb-1", "xapp-1", "openai/half-answered")
    assert ran.status == 2
    assert ENV.read_text() == f"{OLD}\nSLACK_BOT_TOKEN=xoxb-1\nSLACK_APP_TOKEN=xapp-1\n"


def test_a_failed_write_leaves_the_file_as_it_was(init, monkeypatch):
    def full_disk(_):
        raise OSError(28, "No space left on device")

    ENV.write_text(OLD)
    monkeypatch.setattr(os, "fsync", full_disk)
    ran = init("new", "", "", "")
    assert (ran.status, ENV.read_text(), list(Path().iterdir())) == (2, OLD, [ENV])
    assert "No space left" in ran.err


def test_a_variable_that_would_override_the_answer_is_pointed_out(init, environment):
    environment["POLQUAD_THRESHOLD"] = "5"
    assert "POLQUAD_THRESHOLD is also set in the environment" in init("", "", "", "6", "n").err


def test_a_terminal_shows_no_token_and_ctrl_c_keeps_it(environment):
    keyboard, terminal = pty.openpty()
    process = subprocess.Popen(
        [sys.executable, "-m", "bot.cli", "init"],
        stdin=terminal,
        stdout=terminal,
        stderr=terminal,
        start_new_session=True,
        # A shell has its background jobs ignore Ctrl-C.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    screen = b""

    def wait_for(words):
        nonlocal screen
        while words not in screen:
            assert select.select([keyboard], [], [], 60)[0], screen
            screen += os.read(keyboard, 4096)

    try:
        wait_for(b"Bot token (hidden)")
        os.write(keyboard, b"s3cret\n")
        wait_for(b"OAuth Token (hidden)")
        process.send_signal(signal.SIGINT)
        wait_for(b"Interrupted")
        assert process.wait(60) == 130
    finally:
        process.kill()
        process.wait()
        os.close(keyboard)
        os.close(terminal)
    assert b"s3cret" not in screen
    assert ENV.read_text() == "DISCORD_TOKEN=s3cret\n"
