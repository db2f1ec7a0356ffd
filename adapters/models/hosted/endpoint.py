"""One request to a provider, through litellm."""

import asyncio
import os
from contextlib import suppress
from typing import Any

import litellm
from litellm.exceptions import BadRequestError, UnsupportedParamsError
from litellm.litellm_core_utils.logging_worker import GLOBAL_LOGGING_WORKER
from litellm.llms.custom_httpx.async_client_cleanup import close_litellm_async_clients

from core.errors import InputError
from core.usage import Usage

# Looking these up starts an interactive sign-in.
_SIGN_IN_PROVIDERS = ("github_copilot/", "chatgpt/")


class Endpoint:
    def __init__(
        self, name: str, api_base: str | None, timeout_seconds: float, variables: str
    ) -> None:
        if api_base and not api_base.lower().startswith(("http://", "https://")):
            raise InputError(f"{variables}_API_BASE must start with http:// or https://.")
        provider = _provider_of(name, variables)
        self._timeout_seconds = timeout_seconds
        self._options: dict[str, Any] = {"model": name, "api_base": api_base}
        if provider == "openai" and api_base and not os.environ.get("OPENAI_API_KEY"):
            # The client insists on a key, though a self-hosted server needs none.
            self._options["api_key"] = "none"

    async def send(self, **request: Any) -> Any:
        async with asyncio.timeout(self._timeout_seconds):
            try:
                return await self._complete(request)
            except UnsupportedParamsError:
                # Raised before sending. Always dropping would make litellm repeat every 422.
                self._options["drop_params"] = True
                return await self._complete(request)

    async def _complete(self, request: dict[str, Any]) -> Any:
        return await litellm.acompletion(
            **self._options, **request, timeout=self._timeout_seconds, num_retries=0, max_retries=0
        )


def usage_of(response: Any) -> Usage:
    tokens = getattr(response, "usage", None)
    return Usage(
        calls=1,
        input_tokens=getattr(tokens, "prompt_tokens", 0) or 0,
        output_tokens=getattr(tokens, "completion_tokens", 0) or 0,
        # litellm prices some models that it does not know at zero.
        cost_usd=response._hidden_params.get("response_cost") or None,
    )


async def close_connections() -> None:
    """Stop litellm's background task and close its connections. Both return on demand."""
    GLOBAL_LOGGING_WORKER.start()  # Moves it here if it was left on an event loop that has ended.
    await GLOBAL_LOGGING_WORKER.stop(discard_pending=True)
    await close_litellm_async_clients()  # type: ignore[no-untyped-call]
    litellm.in_memory_llm_clients_cache.flush_cache()  # type: ignore[no-untyped-call]


def _provider_of(name: str, variables: str) -> str:
    if name.startswith(_SIGN_IN_PROVIDERS):
        raise InputError(f"{name} needs an interactive sign-in: choose a model with an API key.")
    with suppress(BadRequestError):
        model, provider, _, _ = litellm.get_llm_provider(name)
        if model:
            return str(provider)
    raise InputError(
        f"Unknown model {name!r}: set {variables}_MODEL to local or to a litellm name such as "
        f"gemini/gemini-2.5-flash-lite, or to openai/NAME for a server at {variables}_API_BASE."
    )
