"""Slack's failures as core errors."""

from collections.abc import Iterator
from contextlib import contextmanager

from aiohttp import ClientError
from slack_sdk.errors import SlackApiError, SlackClientError

from core.errors import GoneError, PlatformError, RefusedError

_PASSING = {
    "fatal_error",
    "internal_error",
    "rate_limited",
    "ratelimited",
    "request_timeout",
    "service_unavailable",
}
_GONE = {"expired_trigger_id", "expired_url", "message_not_found", "used_url"}


class SlackRefusedError(RefusedError):
    def __init__(self, code: str) -> None:
        super().__init__(code)
        self.code = code

    def __str__(self) -> str:
        return f"Slack refused the request ({self.code})."


class SlackGoneError(SlackRefusedError, GoneError):
    pass


def error_for(status: int, code: str | None) -> PlatformError:
    if code is None or code in _PASSING or status == 429 or status >= 500:
        return PlatformError(f"Slack could not finish the request ({code or f'HTTP {status}'}).")
    return SlackGoneError(code) if code in _GONE else SlackRefusedError(code)


@contextmanager
def core_errors() -> Iterator[None]:
    """Translate the SDK's errors. Theirs quote payloads and URLs, so they are not chained."""
    try:
        yield
    except SlackApiError as error:
        # The response is aiohttp's own when the body was not JSON.
        data = getattr(error.response, "data", None)
        code = data.get("error") if isinstance(data, dict) else None
        raise error_for(getattr(error.response, "status_code", 502), code) from None
    except (SlackClientError, ClientError, TimeoutError) as error:
        raise PlatformError(f"Slack could not be reached ({type(error).__name__}).") from None


@contextmanager
def unless_refused(*codes: str) -> Iterator[None]:
    """Like `core_errors`, but these refusals only end the block."""
    try:
        with core_errors():
            yield
    except SlackRefusedError as error:
        if error.code not in codes:
            raise
