from pathlib import Path

import pytest

from bot.settings_loading import load_settings
from core.errors import InputError

pytestmark = pytest.mark.usefixtures("environment")


def test_the_defaults_are_the_papers():
    settings = load_settings()
    assert (settings.model, settings.threshold, settings.tau) == ("local", 7, 1)
    assert (settings.max_rewrites, settings.passes, len(settings.agents)) == (3, 3, 4)


def test_each_source_overrides_the_next(environment):
    Path("polquad.toml").write_text("threshold = 1\ntau = 1\npasses = 1\nmax_rewrites = 1")
    Path(".env").write_text("POLQUAD_THRESHOLD=2\nPOLQUAD_TAU=2\nPOLQUAD_PASSES=2")
    environment.update(POLQUAD_THRESHOLD="3", POLQUAD_TAU="3", POLQUAD_MAX_REWRITES="")
    settings = load_settings(threshold=4, tau=None)
    assert (settings.threshold, settings.tau, settings.passes, settings.max_rewrites) == (
        4,
        3,
        2,
        1,
    )


def test_only_tokens_go_without_the_prefix(environment, home):
    environment.update(
        DISCORD_TOKEN="s3cret", MODEL="other", HOME="/other", POLQUAD_AGENTS="lr, al"
    )
    settings = load_settings()
    assert settings.discord_token.get_secret_value() == "s3cret"
    assert "s3cret" not in repr(settings)
    assert (settings.model, settings.home, settings.agents) == ("local", home, ("AL", "LR"))


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("POLQUAD_THRESHOLD", "nan"),
        ("POLQUAD_THRESHOLD", "-1"),
        ("POLQUAD_THRESHOLD", "70"),
        ("POLQUAD_TAU", "inf"),
        ("POLQUAD_PASSES", "0"),
        ("POLQUAD_AGENTS", "AL,XX"),
        ("POLQUAD_AGENTS", ","),
        ("POLQUAD_MODEL", " "),
        ("POLQUAD_API_BASE", "localhost:8000"),
        ("POLQUAD_MODEL_FILE", "missing.gguf"),
        ("POLQUAD_CONSOLE", "perhaps"),
        ("POLQUAD_DATABASE_URL", "mysql://polquad:s3cret@db/polquad"),
        ("POLQUAD_ENCRYPTION_KEY", "s3cret"),
        ("POLQUAD_FALLBACK_MODEL", " "),
        ("POLQUAD_FALLBACK_API_BASE", "localhost:8000"),
        ("POLQUAD_DAILY_DOLLARS", "$5"),
        ("POLQUAD_DAILY_DOLLARS", "inf"),
        ("POLQUAD_DAILY_TOKENS", "1.5"),
        ("POLQUAD_COMMUNITY_DAILY_DOLLARS", "-1"),
        ("POLQUAD_COMMUNITY_DAILY_TOKENS", "-1"),
        ("POLQUAD_BACKLOG_LIMIT", "0"),
        ("POLQUAD_BACKLOG_REWRITES", "never"),
        ("POLQUAD_CATCH_UP_HOURS", "169"),
        ("POLQUAD_CATCH_UP_HOURS", "nan"),
        ("POLQUAD_CATCH_UP_MESSAGES", "0"),
        ("POLQUAD_DRAIN_SECONDS", "-1"),
        ("POLQUAD_SILENCE_SECONDS", "0"),
        ("POLQUAD_LOG_FORMAT", "xml"),
        ("POLQUAD_MONITOR_HOST", " "),
        ("POLQUAD_MONITOR_PORT", "65536"),
        ("POLQUAD_DISCORD_SHARD_COUNT", "0"),
        ("POLQUAD_DISCORD_SHARDS", "0"),
        ("POLQUAD_DISCORD_SHARDS", "first"),
    ],
)
def test_a_bad_value_names_its_variable(environment, name, value):
    environment[name] = value
    with pytest.raises(InputError, match=f"^{name}: [^\n]+$") as raised:
        load_settings()
    assert "s3cret" not in str(raised.value)


def test_shards_are_numbers_below_the_count(environment):
    environment.update(POLQUAD_DISCORD_SHARD_COUNT="4", POLQUAD_DISCORD_SHARDS="3, 1,3")
    assert load_settings().discord_shards == (1, 3)
    environment["POLQUAD_DISCORD_SHARDS"] = "4"
    with pytest.raises(InputError, match="below POLQUAD_DISCORD_SHARD_COUNT"):
        load_settings()


@pytest.mark.parametrize(
    ("file", "content", "problem"),
    [
        ("polquad.toml", b"threshold = ", "not valid TOML"),
        ("polquad.toml", b"treshold = 5", "treshold in polquad.toml: there is no such"),
        ("polquad.toml", b"_env_file = 5", "no such setting"),
        ("polquad.toml", b"threshold = nan", "threshold in polquad.toml"),
        ("polquad.toml", b"\xff\xfe", "UTF-8"),
        (".env", b"\xff\xfe", "UTF-8"),
        (".env", "POLQUAD_TAU=2".encode("utf-16-le"), "UTF-8"),
    ],
)
def test_a_bad_file_is_explained(file, content, problem):
    Path(file).write_bytes(content)
    with pytest.raises(InputError, match=problem):
        load_settings()


def test_a_keyword_may_be_typed_in_either_case():
    Path("polquad.toml").write_text('calculator = "Encoder"\nagents = ["lr", "al"]')
    Path(".env").write_text("POLQUAD_LOG_FORMAT=JSON\nPOLQUAD_REASONING=Low")
    settings = load_settings()
    assert (settings.calculator, settings.agents) == ("encoder", ("AL", "LR"))
    assert (settings.log_format, settings.reasoning) == ("json", "low")


def test_a_folder_named_env_is_not_a_file_of_settings():
    Path(".env").mkdir()
    assert load_settings().threshold == 7
