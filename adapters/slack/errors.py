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
    def __init__(self, code: str, needed_scope: str | None = None) -> None:
        super().__init__(code)
        self.code = code
        self.needed_scope = needed_scope

    def __str__(self) -> str:
        cause = f": the app lacks the scope {self.needed_scope}" if self.needed_scope else ""
        return f"Slack refused the request{cause} ({self.code})."


class SlackGoneError(SlackRefusedError, GoneError):
    pass


def error_for(status: int, code: str | None, needed_scope: str | None = None) -> PlatformError:
    if code is None or code in _PASSING or status == 429 or status >= 500:
        return PlatformError(f"Slack could not finish the request ({code or f'HTTP {status}'}).")
    return SlackGoneError(code) if code in _GONE else SlackRefusedError(code, needed_scope)


@contextmanager
def core_errors() -> Iterator[None]:
    """Translate the SDK's errors. Theirs quote payloads and URLs, so they are not chained."""
    try:
        yield
    except SlackApiError as error:
        # The response is aiohttp's own when the body was not JSON.
        data = getattr(error.response, "data", None)
        body = data if isinstance(data, dict) else {}
        status = getattr(error.response, "status_code", 502)
        raise error_for(status, body.get("error"), body.get("needed")) from None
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
