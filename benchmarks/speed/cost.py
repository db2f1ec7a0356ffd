"""Hosted tokens and cost, estimated by counting the real requests to a loopback provider."""

import json
from collections.abc import Awaitable
from importlib import import_module
from pathlib import Path
from typing import Any

from benchmarks.common import load
from benchmarks.loopback import POST, default_settings, scripted_provider
from bot.research.figures import table
from bot.research.items import in_seeded_order
from bot.runtime import open_runtime
from core.rewriting.strategies import Full
from core.text.cleaning import clean
from core.usage import Meter

PRICED_AS = "gpt-4o-mini"
_MESSAGES = 1000
_SCORED = 50


class _Counter:
    """Counts the tokens of all that a provider is sent and answers."""

    def __init__(self, provider: Any) -> None:
        self._exchanges: list[tuple[Any, Any]] = []
        respond = provider.respond

        def recording(request: Any) -> Any:
            response = respond(request)
            self._exchanges.append((request.body, response.body))
            return response

        provider.respond = recording

    async def row(self, name: str, work: Awaitable[object], scale: float) -> tuple[str, ...]:
        # By now our adapter has imported it, with its downloads turned off.
        litellm = import_module("litellm")
        self._exchanges.clear()
        await work
        sent = written = 0
        for request, response in self._exchanges:
            answer = response["choices"][0]["message"]["content"]
            sent += litellm.token_counter(PRICED_AS, messages=request["messages"])
            sent += litellm.token_counter(PRICED_AS, text=json.dumps(request["response_format"]))
            written += litellm.token_counter(PRICED_AS, text=answer)
        dollars = sum(litellm.cost_per_token(PRICED_AS, sent, written))
        counts = (f"{count * scale:,.0f}" for count in (len(self._exchanges), sent, written))
        return (name, *counts, f"${dollars * scale:.3f}")


async def estimate_cost(data: Path) -> list[str]:
    rows = []
    with scripted_provider() as provider, default_settings(provider) as settings:
        counter = _Counter(provider)
        async with open_runtime(settings) as runtime:
            calculator = runtime.calculator
            original = await calculator.score(POST, Meter())

            async def score(texts: list[str]) -> None:
                for text in texts:
                    await calculator.score(text, Meter(), near=[settings.threshold])

            for name in ("mixed_stream", "stance_tweets"):
                items = in_seeded_order(load(data, name), 42)[:_MESSAGES]
                texts = [text for item in items if (text := clean(item.text))]
                if name == "mixed_stream":
                    texts = [text for text in texts if calculator.glance(text).may_matter]
                scale = len(texts) / len(texts[:_SCORED]) * _MESSAGES / len(items)
                title = f"{name}, {len(texts)} of {len(items)} scored"
                rows.append(await counter.row(title, score(texts[:_SCORED]), scale))
            rewrite = runtime.neutralizer.neutralize(POST, Full(), Meter(), original=original)
            rows.append(await counter.row("flagged posts, one rewrite each", rewrite, _MESSAGES))
    return [
        f"With the tokenizer and list price of {PRICED_AS}, and no discount for cached prompts.",
        "Scores are of one pass; a score near the threshold costs three times as much.",
        *table(("For 1,000 of", "Calls", "Input tokens", "Output tokens", "Cost"), rows),
    ]
