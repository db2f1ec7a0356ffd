"""The kinds of value that a setting can have, and what is said of a bad one."""

from pathlib import Path
from typing import Annotated
from urllib.parse import urlsplit

from pydantic import AfterValidator, BeforeValidator, Field, NonNegativeInt, SecretStr
from pydantic_settings import NoDecode

from core.compass import MAX_MAGNITUDE, Quadrant

MIN_KEY_CHARACTERS = 16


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


def _quadrant_codes(value: object) -> object:
    return value.upper().replace(",", " ").split() if isinstance(value, str) else value


def _numbers(value: object) -> object:
    return value.replace(",", " ").split() if isinstance(value, str) else value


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
Dollars = Annotated[float, Field(ge=0, allow_inf_nan=False)]
Shards = Annotated[tuple[NonNegativeInt, ...], NoDecode, BeforeValidator(_numbers)]
Agents = Annotated[tuple[Quadrant, ...], NoDecode, BeforeValidator(_quadrant_codes)]
