"""One request to a provider, through litellm."""

import asyncio
import os
import re
from contextlib import suppress
from typing import Any

import litellm
from litellm.exceptions import BadRequestError, UnsupportedParamsError
from litellm.litellm_core_utils.logging_worker import GLOBAL_LOGGING_WORKER
from litellm.llms.custom_httpx.async_client_cleanup import close_litellm_async_clients
from litellm.utils import get_optional_params

from adapters.models.hosted.listing import listing
from core.errors import InputError
from core.models import Reasoning
from core.usage import Usage

# Looking these up starts an interactive sign-in.
_SIGN_IN_PROVIDERS = ("github_copilot/", "chatgpt/")
_OLLAMA = ("ollama", "ollama_chat")
# The least reasoning that a model allows is the first of these that is not refused.
_LEAST_EFFORTS = ("none", "minimal", "low")
# Thinking counts against a reply's cap, and some models think a little even when told not to.
_THINKING_TOKENS = 8192
_EFFORT_REFUSED = re.compile(
    r"reasoning.?(effort|is mandatory)|thinking.?(budget|level|config|mode|type)"
    r"|think value|not support thinking",
    re.I,
)
_SCHEMA_REFUSED = re.compile(r"response.format|json.schema", re.I)
_JSON_MODE = {"type": "json_object"}


class Endpoint:
    """It learns from the first refusals what the model does not take, and then leaves that out."""

    def __init__(
        self,
        name: str,
        api_base: str | None,
        timeout_seconds: float,
        variables: str,
        reasoning: Reasoning,
    ) -> None:
        if api_base and not api_base.lower().startswith(("http://", "https://")):
            raise InputError(f"{variables}_API_BASE must start with http:// or https://.")
        provider = _provider_of(name, variables)
        self._listed = listing(name)
        if provider in _OLLAMA:
            name = _for_ollama(name)
        self._timeout_seconds = timeout_seconds
        self._options: dict[str, Any] = {"model": name, "api_base": api_base}
        if provider == "openai" and api_base and not os.environ.get("OPENAI_API_KEY"):
            # The client insists on a key, though a self-hosted server needs none.
            self._options["api_key"] = "none"
        is_known_to_reason = bool(self._listed.get("supports_reasoning"))
        self._may_think = is_known_to_reason or reasoning is not Reasoning.OFF
        # Most of their models are not listed, and many think unless they are told not to.
        reasons = is_known_to_reason or provider in (*_OLLAMA, "openrouter")
        wanted = {Reasoning.OFF: _LEAST_EFFORTS if reasons else (), Reasoning.PROVIDER: ()}
        self._efforts = [e for e in wanted.get(reasoning, [reasoning.value]) if _allows(name, e)]
        self._takes_schema = True

    async def send(self, **request: Any) -> Any:
        async with asyncio.timeout(self._timeout_seconds):
            while True:
                sent = self._adapted(request)
                try:
                    return await litellm.acompletion(
                        **sent, timeout=self._timeout_seconds, num_retries=0, max_retries=0
                    )
                except Exception as error:  # litellm's errors have no parent of their own.
                    if not self._learns_from(error, sent):
                        raise

    def _adapted(self, request: dict[str, Any]) -> dict[str, Any]:
        sent = self._options | request
        if self._may_think or self._efforts[:1] not in ([], ["none"]):
            sent["max_tokens"] += _THINKING_TOKENS
        if most := self._listed.get("max_output_tokens"):
            sent["max_tokens"] = min(sent["max_tokens"], most)
        if self._efforts:
            sent["reasoning_effort"] = self._efforts[0]
            if self._efforts[0] != "none":
                # Providers refuse one while the model reasons.
                del sent["temperature"]
        if not self._takes_schema:
            sent["response_format"] = _JSON_MODE
        return sent

    def _learns_from(self, error: Exception, sent: dict[str, Any]) -> bool:
        """Whether the request, adapted anew, is worth sending again."""
        if isinstance(error, UnsupportedParamsError) and "drop_params" not in sent:
            # Raised before sending. Always dropping would make litellm repeat every 422.
            self._options["drop_params"] = True
            return True
        if getattr(error, "status_code", None) not in (400, 422):
            return False
        if "reasoning_effort" in sent and _EFFORT_REFUSED.search(str(error)):
            self._efforts = [each for each in self._efforts if each != sent["reasoning_effort"]]
            return True
        if sent["response_format"] != _JSON_MODE and _SCHEMA_REFUSED.search(str(error)):
            self._takes_schema = False
            return True
        return False


def usage_of(response: Any) -> Usage:
    tokens = getattr(response, "usage", None)
    return Usage(
        calls=1,
        input_tokens=getattr(tokens, "prompt_tokens", 0) or 0,
        output_tokens=getattr(tokens, "completion_tokens", 0) or 0,
        # litellm prices some models that it does not know at zero.
        cost_usd=response._hidden_params.get("response_cost") or None,
    )


def unset_variables(model: str) -> list[str]:
    """Those of its provider's credentials that are missing. An unknown model is an `InputError`."""
    _provider_of(model, "POLQUAD")
    names: list[str] = litellm.validate_environment(model)["missing_keys"]
    # litellm lists a key's other spellings too, and the server's URL is a setting of ours.
    keys = [name for name in names if name.endswith("_API_KEY")]
    own = [name for name in keys if name.startswith(model.partition("/")[0].upper())]
    return (own or keys)[:1] + [n for n in names if not n.endswith(("_API_KEY", "_API_BASE"))]


async def close_connections() -> None:
    """Stop litellm's background task and close its connections. Both return on demand."""
    GLOBAL_LOGGING_WORKER.start()  # Moves it here if it was left on an event loop that has ended.
    await GLOBAL_LOGGING_WORKER.stop(discard_pending=True)
    await close_litellm_async_clients()  # type: ignore[no-untyped-call]
    litellm.in_memory_llm_clients_cache.flush_cache()  # type: ignore[no-untyped-call]


def _for_ollama(name: str) -> str:
    """litellm's other route to Ollama reports every reply as whole, and ignores chat templates."""
    name = f"ollama_chat/{name.partition('/')[2]}"
    # Of a model that it does not list, it would ask the server, and block the event loop.
    litellm.model_cost.setdefault(name, {"litellm_provider": "ollama_chat", "mode": "chat"})
    return name


def _allows(name: str, effort: str) -> bool:
    model, provider, _, _ = litellm.get_llm_provider(name)
    try:
        get_optional_params(model, custom_llm_provider=provider, reasoning_effort=effort)
    except BadRequestError:
        return False
    return True


def _provider_of(name: str, variables: str) -> str:
    if name.startswith(_SIGN_IN_PROVIDERS):
        raise InputError(f"{name} needs an interactive sign-in: choose a model with an API key.")
    with suppress(BadRequestError):
        model, provider, _, _ = litellm.get_llm_provider(name)
        if model:
            return str(provider)
    raise InputError(
        f"Unknown model {name!r}: set {variables}_MODEL to local or to a litellm name such as "
        f"gemini/gemini-3.5-flash-lite, or to openai/NAME for a server at {variables}_API_BASE."
    )
