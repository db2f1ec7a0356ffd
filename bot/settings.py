"""The operator's settings: what each one means, and the values that it may have."""

from pathlib import Path
from typing import Annotated, Literal
from urllib.parse import urlsplit

from platformdirs import user_data_path
from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    NonNegativeInt,
    SecretStr,
    ValidationInfo,
    field_validator,
)

from core.chat.policy import DEFAULT_THRESHOLD
from core.compass import MAX_MAGNITUDE, Quadrant
from core.models import Reasoning, Steering
from core.scoring.identity import IdentityMode
from core.scoring.sensitivity import CAN_BE_OFF
from core.scoring.trained_calculator import CalculatorMode

MIN_KEY_CHARACTERS = 16
Dollars = Annotated[float, Field(ge=0, allow_inf_nan=False)]

LOCAL_MODEL = "local"
CANNOT_BE_STEERED = "a hosted model cannot be steered, only the embedded one (POLQUAD_MODEL=local)"
_KEYWORDS = ("reasoning", "calculator", "identity", "steering", "backlog_rewrites", "log_format")
# These keep the names that the platforms' own guides use.
_UNPREFIXED = ("discord_token", "slack_bot_token", "slack_app_token")


def _url(*schemes: str) -> AfterValidator:
    def check(value: str) -> str:
        parts = urlsplit(value)
        if parts.scheme not in schemes or not parts.hostname:
            raise ValueError(f"should be a URL that starts with {schemes[0]}:// or {schemes[1]}://")
        return value

    return AfterValidator(check)


def _expanded(path: Path) -> Path:
    try:
        return path.expanduser()
    except RuntimeError:
        raise ValueError("names a home folder that does not exist") from None


def _existing_file(path: Path) -> Path:
    if not path.is_file():
        raise ValueError(f"there is no file at {path}")
    return path


def _on_compass(magnitude: float) -> float:
    if magnitude > MAX_MAGNITUDE:
        raise ValueError(f"should be at most {MAX_MAGNITUDE:.2f}, the corner of the compass")
    return magnitude


def _long_enough(key: SecretStr) -> SecretStr:
    if len(key.get_secret_value()) < MIN_KEY_CHARACTERS:
        raise ValueError(f"should have at least {MIN_KEY_CHARACTERS} characters")
    return key


def _words(given: object) -> list[str]:
    """A list in `polquad.toml`, or else words between commas or spaces."""
    listed = given if isinstance(given, list | tuple) else str(given).replace(",", " ").split()
    return [str(word) for word in listed]


def _codes(given: object) -> list[str]:
    return [word.upper() for word in _words(given)]


def _switchable_reasons(given: object) -> list[str]:
    names = [word.lower().replace("-", "_") for word in _words(given)]
    known = [reason.value for reason in CAN_BE_OFF]
    if not set(names) <= set(known):
        raise ValueError(f"should name some of {', '.join(known)}")
    return names


def _postgres(url: SecretStr) -> SecretStr:
    scheme = url.get_secret_value().partition("://")[0]
    if scheme not in ("postgresql", "postgres", "postgresql+psycopg"):
        raise ValueError("should be a URL that starts with postgresql://")
    return url


Magnitude = Annotated[float, Field(ge=0, allow_inf_nan=False), AfterValidator(_on_compass)]
Location = Annotated[Path, AfterValidator(_expanded)]
ExistingFile = Annotated[Location, AfterValidator(_existing_file)]
HttpUrl = Annotated[str, _url("https", "http")]
SocketUrl = Annotated[str, _url("wss", "ws")]
EncryptionKey = Annotated[SecretStr, AfterValidator(_long_enough)]
DatabaseUrl = Annotated[SecretStr, AfterValidator(_postgres)]
Shards = Annotated[tuple[NonNegativeInt, ...], BeforeValidator(_codes)]
ReasonsOff = Annotated[tuple[str, ...], BeforeValidator(_switchable_reasons)]
Agents = Annotated[tuple[Quadrant, ...], BeforeValidator(_codes)]


class Settings(BaseModel):
    """Build these with `load_settings`. The constructor alone reads no outside source."""

    model_config = ConfigDict(
        frozen=True,
        extra="forbid",
        validate_default=True,
        str_strip_whitespace=True,
        protected_namespaces=(),
        use_attribute_docstrings=True,
    )

    home: Location = Field(default_factory=lambda: user_data_path("polquad", appauthor=False))
    """The data folder, on a local disk. By default, `~/.local/share/polquad` on Linux."""
    database_url: DatabaseUrl | None = None
    """A `postgresql://` URL, to use PostgreSQL instead of `polquad.db`."""
    encryption_key: EncryptionKey | None = None
    """Encrypts stored text. At least 16 characters."""
    previous_encryption_key: EncryptionKey | None = None
    """The old key, when changing it or turning encryption off."""

    model: str = Field(default=LOCAL_MODEL, min_length=1)
    """`local` for the embedded model, or any litellm model name."""
    api_base: HttpUrl | None = None
    """The URL of the server for a litellm model."""
    fallback_model: str | None = Field(default=None, min_length=1)
    """A model that takes over while the main one is out."""
    fallback_api_base: HttpUrl | None = None
    """The URL of its server."""
    timeout_seconds: float = Field(default=60, gt=0, allow_inf_nan=False)
    """The limit on one request to a litellm model."""
    concurrency: int = Field(default=8, ge=1, le=256)
    """The most requests to a litellm model at once."""
    reasoning: Reasoning = Reasoning.OFF
    """How much a hosted model thinks: `off`, `low`, `medium`, `high` or the `provider` default."""
    model_file: ExistingFile | None = None
    """A GGUF file for `local` to use instead of downloading one."""
    threads: int | None = Field(default=None, ge=1, le=1024)
    """CPU threads for `local`. By default, up to 8."""
    calculator: CalculatorMode = CalculatorMode.AUTO
    """What scores: the `encoder`, the language `model`, or `auto` for the encoder with its help."""

    threshold: Magnitude = DEFAULT_THRESHOLD
    """A post above this magnitude is flagged, unless its community or channel has its own."""
    reasons_off: ReasonsOff = ()
    """Reasons that `score` and `scan` leave out: `attack`, `smear`, `doxxing` or `at_risk`."""
    tau: Magnitude = 1.0
    """τ: text at or under this magnitude is neutral, and `eval` rewrites until it gets there."""
    max_rewrites: int = Field(default=3, ge=1, le=20)
    """K: the most rewrites tried for one text."""
    passes: int = Field(default=3, ge=1, le=20)
    """The language model's scores to average. Automatic flags make all only near the threshold."""
    agents: Agents = tuple(Quadrant)
    """The opinion agents that are heard: authoritarian or libertarian, left or right."""
    identity: IdentityMode = IdentityMode.OFF
    """`mask` or `balance` hides a post's social groups from the language model's score."""
    steering: Steering = Steering.OFF
    """`embedding` or `classifier` steers what the embedded language model writes to the centre."""

    daily_dollars: Dollars | None = None
    """The most that the whole installation spends in a day."""
    daily_tokens: NonNegativeInt | None = None
    """The same, in tokens."""
    community_daily_dollars: Dollars | None = None
    """The most that one community spends in a day."""
    community_daily_tokens: NonNegativeInt | None = None
    """The same, in tokens."""
    backlog_limit: int = Field(default=2000, ge=1)
    """The most posts of one community that wait for a score."""
    backlog_rewrites: Literal["worst_first", "on_request"] = "worst_first"
    """Under a backlog, rewrite `worst_first` or only `on_request`."""

    catch_up_hours: float = Field(default=24, ge=0, le=24 * 7)
    """How far back to read after downtime, up to 168. 0 turns it off."""
    catch_up_messages: int = Field(default=1000, ge=1)
    """The most posts to read then, for each channel and its threads."""
    drain_seconds: float = Field(default=20, ge=0, allow_inf_nan=False)
    """How long running jobs may take to finish after SIGTERM."""
    silence_seconds: float = Field(default=60, ge=1, allow_inf_nan=False)
    """How long a process on PostgreSQL may be silent before the others take its jobs."""
    log_format: Literal["text", "json"] = "text"
    """`text` or `json`."""
    monitor_host: str = Field(default="127.0.0.1", min_length=1)
    """The address of the health and metrics endpoints."""
    monitor_port: int = Field(default=9464, ge=0, le=65535)
    """Their port. 0 turns them off."""

    console: bool = False
    """Has `polquad run` serve the console, and `/polquad console` give moderators a link to it."""
    console_host: str = "127.0.0.1"
    """The address that the console listens on."""
    console_port: int = Field(default=8642, ge=0, le=65535)
    """Its port. With 0, any that is free."""
    console_url: HttpUrl | None = None
    """Its address in a browser, when it is behind a proxy. No other host name is served."""

    discord_token: SecretStr | None = None
    """The Discord bot token."""
    slack_bot_token: SecretStr | None = None
    """The `xoxb-` token. Slack needs both."""
    slack_app_token: SecretStr | None = None
    """The `xapp-` token."""
    slack_admin_token: SecretStr | None = None
    """An admin's `xoxp-` token, without which Slack lets the bot delete no post."""
    discord_user_install: bool = False
    """Lets anyone add `/neutralize` to their Discord account. They share one community's budget."""
    discord_api_url: HttpUrl | None = None
    """Another address for Discord's API, for a proxy or a test."""
    discord_gateway_url: SocketUrl | None = None
    """The same, for its gateway."""
    slack_api_url: HttpUrl | None = None
    """The same, for Slack's API."""
    discord_shard_count: int | None = Field(default=None, ge=1)
    """The number of Discord shards in all."""
    discord_shards: Shards = ()
    """Those that this process opens, from 0, such as `0,1`. By default, all."""

    @property
    def console_address(self) -> str:
        host = "[::1]" if self.console_host == "::1" else "127.0.0.1"
        return (self.console_url or f"http://{host}:{self.console_port}").rstrip("/")

    @field_validator(*_KEYWORDS, mode="before")
    @classmethod
    def _however_typed(cls, keyword: object) -> object:
        return keyword.strip().lower() if isinstance(keyword, str) else keyword

    @field_validator("console_url")
    @classmethod
    def _has_no_path(cls, url: str | None) -> str | None:
        if url and urlsplit(url).path.strip("/"):
            raise ValueError("should have no path, as in https://polquad.example.org")
        return url

    @field_validator("agents")
    @classmethod
    def _each_agent_once(cls, agents: tuple[Quadrant, ...]) -> tuple[Quadrant, ...]:
        if not agents:
            raise ValueError("should name at least one of AL, AR, LL and LR")
        return tuple(quadrant for quadrant in Quadrant if quadrant in agents)

    @field_validator("steering")
    @classmethod
    def _only_when_embedded(cls, steering: Steering, known: ValidationInfo) -> Steering:
        if steering is not Steering.OFF and known.data.get("model") != LOCAL_MODEL:
            raise ValueError(CANNOT_BE_STEERED)
        return steering

    @field_validator("discord_shards")
    @classmethod
    def _within_the_count(cls, shards: tuple[int, ...], known: ValidationInfo) -> tuple[int, ...]:
        if shards and max(shards) >= (known.data.get("discord_shard_count") or 0):
            raise ValueError("should list numbers below POLQUAD_DISCORD_SHARD_COUNT, from 0")
        return tuple(sorted(set(shards)))


def variable_name(setting: str) -> str:
    return (setting if setting in _UNPREFIXED else f"polquad_{setting}").upper()
