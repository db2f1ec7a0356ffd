"""How fast posts are scored, beside a bare ONNX pass of the same encoder. Nothing is cached."""

import time
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.load.__main__ import WARM_UP_POSTS, floods_of
from benchmarks.load.stream import Stream, bare_rate
from benchmarks.scores.bench import Bench
from bot.research.figures import NUMBER, Figure
from bot.research.items import Item
from bot.runtime import open_runtime
from core.evaluation.estimates import Estimate
from core.usage import Meter

_RATE = ",.1f"
_POLITICAL_POSTS = 500
_CHAT_POSTS = 3000


async def political(bench: Bench) -> list[Figure]:
    texts = [item.text for item in bench.sample(bench.items("mupid"))[:_POLITICAL_POSTS]]
    with TemporaryDirectory() as home:
        async with open_runtime(bench.settings.model_copy(update={"home": Path(home)})) as runtime:
            # Loading and calibrating are not part of any message's time.
            await runtime.calculator.score("The election is on Tuesday", Meter())
            start = time.perf_counter()
            for text in texts:
                await runtime.calculator.score(text, Meter(), near=[bench.settings.threshold])
            rate = len(texts) / (time.perf_counter() - start)
    return [
        Figure("Political posts a second", Estimate(rate, len(texts)), _RATE),
        Figure("The same posts, bare ONNX pass", Estimate(bare_rate(texts), len(texts)), _RATE),
    ]


async def running(bench: Bench) -> list[Figure]:
    """`polquad run` on a loopback Discord, with a loopback provider as its language model."""
    items = bench.items("chat_slack")
    stream = Stream([Item(item.id, item.text, labels={"source": "chat"}) for item in items])
    texts = stream.texts(WARM_UP_POSTS, WARM_UP_POSTS + _CHAT_POSTS)
    bare = bare_rate(texts)
    volumes = [stream.texts(0, WARM_UP_POSTS), texts]
    _, flood = await floods_of("discord", stream, volumes, bench.settings.calculator)
    rate = flood.posts / flood.seconds_to_score
    return [
        Figure("Chat a second through the running bot", Estimate(rate, len(texts)), _RATE),
        Figure("The same chat, bare ONNX pass", Estimate(bare, len(texts)), _RATE),
        Figure("The running bot's share of that", Estimate(rate / bare, len(texts)), NUMBER),
    ]
