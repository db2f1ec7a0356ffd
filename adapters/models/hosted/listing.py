"""What the table inside litellm says of a model. Its own look-up may call the provider."""

from collections.abc import Sequence
from datetime import date
from typing import Any

import litellm

from core.usage import Usage

_CHARACTERS_PER_TOKEN = 4


def listing(name: str) -> dict[str, Any]:
    table: dict[str, dict[str, Any]] = litellm.model_cost
    return table.get(name) or table.get(name.partition("/")[2]) or {}


def input_price(name: str) -> float | None:
    """Dollars a token. litellm lists some models that it does not know at zero."""
    return float(listing(name).get("input_cost_per_token") or 0) or None


def last_day(name: str) -> date | None:
    """When the provider has said that it will end the model."""
    day = listing(name).get("deprecation_date")
    return date.fromisoformat(day) if day else None


def estimate(name: str, texts: Sequence[str]) -> Usage:
    """For a request that the provider may have read, but gave no account of."""
    tokens = sum(map(len, texts)) // _CHARACTERS_PER_TOKEN
    price = input_price(name)
    return Usage(calls=1, input_tokens=tokens, cost_usd=price * tokens if price else None)
