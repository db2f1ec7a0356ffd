"""List prices, from the table inside litellm. Its own look-up may call the provider."""

from collections.abc import Sequence

import litellm

from core.usage import Usage

_CHARACTERS_PER_TOKEN = 4


def input_price(name: str) -> float | None:
    """Dollars a token. litellm lists some models that it does not know at zero."""
    listed = litellm.model_cost.get(name) or litellm.model_cost.get(name.partition("/")[2]) or {}
    return float(listed.get("input_cost_per_token") or 0) or None


def estimate(name: str, texts: Sequence[str]) -> Usage:
    """For a request that the provider may have read, but gave no account of."""
    tokens = sum(map(len, texts)) // _CHARACTERS_PER_TOKEN
    price = input_price(name)
    return Usage(calls=1, input_tokens=tokens, cost_usd=price * tokens if price else None)
