"""Sorts litellm's errors by whose fault they are and whether trying again can help."""

import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime

from litellm import exceptions

from core.errors import BadReplyError, ModelError, ProviderError

# A missing key arrives as a 500 from some providers, and a wrong one as a 400 from others.
_KEY_TROUBLE = re.compile(r"missing credentials|(missing|invalid).{0,20}api.key|api.key not", re.I)
# Anthropic answers an empty account with a 400, and OpenAI with a 429.
_CREDIT_TROUBLE = re.compile(r"credit balance is too low|insufficient.(balance|credit|quota)", re.I)
# litellm recognises only some providers' wording.
_POLICY_TROUBLE = re.compile(r"content.(policy|filter)|usage polic|safety system", re.I)
# No text can be the cause of these.
_PROVIDERS_OWN = (401, 402, 404, 429)
_LONGEST_RETRY_AFTER_SECONDS = 24 * 3600.0


@dataclass(frozen=True)
class Failure:
    error: ModelError
    may_pass: bool = False
    retry_after_seconds: float | None = None
    is_timeout: bool = False


def diagnose(error: Exception, model: str, variables: str) -> Failure:
    """Describe the error in our own words, since a provider's may quote the request or the key."""
    status = getattr(error, "status_code", None)
    if isinstance(error, exceptions.ContextWindowExceededError) or status == 413:
        return Failure(BadReplyError(f"The text is too long for {model}."))
    if isinstance(error, exceptions.ContentPolicyViolationError) or (
        status == 400 and _POLICY_TROUBLE.search(str(error))
    ):
        return Failure(BadReplyError(f"The content policy of {model} refused the text."))
    asked = _retry_after_seconds(error)
    may_be_the_text = not (status in _PROVIDERS_OWN or asked or _CREDIT_TROUBLE.search(str(error)))
    if problem := _setup_problem(error, status, variables):
        return Failure(ProviderError(f"{model} {problem}.", may_be_the_text=may_be_the_text))
    if is_timeout := isinstance(error, TimeoutError | exceptions.Timeout):
        problem = "did not answer in time"
    elif status == 429:
        problem = "is over its rate limit or quota (HTTP 429)"
    else:
        problem = f"is down or cannot be reached ({type(error).__name__})"
    asked = asked and min(asked, _LONGEST_RETRY_AFTER_SECONDS)
    fault = ProviderError(
        f"{model} {problem}.", may_be_the_text=may_be_the_text, retry_after_seconds=asked or 0
    )
    return Failure(fault, True, asked, is_timeout)


def _setup_problem(error: Exception, status: int | None, variables: str) -> str | None:
    if status in (401, 403) or _KEY_TROUBLE.search(str(error)):
        return "has no valid API key: check the provider's key variable and what the key may use"
    if status == 402 or _CREDIT_TROUBLE.search(str(error)):
        return "needs payment: check the account's credit"
    if status == 404:
        return f"was not found: check {variables}_MODEL and {variables}_API_BASE"
    if status in (400, 405, 422):
        return (
            f"rejected the request (HTTP {status}): check that {variables}_MODEL names a chat "
            "model that accepts a JSON schema or JSON mode"
        )
    return None


def _retry_after_seconds(error: Exception) -> float | None:
    headers = getattr(error, "litellm_response_headers", None) or {}
    value = headers.get("retry-after", "")
    with suppress(ValueError):
        return max(0.0, float(value))
    with suppress(ValueError, TypeError):
        return max(0.0, (parsedate_to_datetime(value) - datetime.now(UTC)).total_seconds())
    return None
