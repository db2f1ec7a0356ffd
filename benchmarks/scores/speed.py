"""How fast the running bot takes chat. `benchmarks.race` times `scan` against an earlier commit."""

from benchmarks.load import WARM_UP_POSTS, Stream, bare_rate, floods_of
from benchmarks.scores.bench import Bench
from bot.research.figures import Figure
from bot.research.items import Item
from core.evaluation.estimates import Estimate

_RATE = ",.0f"
_CHAT_POSTS = 3000


async def running(bench: Bench) -> list[Figure]:
    """`polquad run` on a loopback Discord, with a loopback provider as its language model."""
    items = bench.items("chat_slack")
    stream = Stream([Item(item.id, item.text, labels={"source": "chat"}) for item in items])
    texts = stream.texts(WARM_UP_POSTS, WARM_UP_POSTS + _CHAT_POSTS)
    volumes = [stream.texts(0, WARM_UP_POSTS), texts]
    _, flood = await floods_of("discord", stream, volumes, bench.runtime.settings.calculator)
    rate = flood.posts / flood.seconds_to_score
    return [
        Figure("Chat a second through the running bot", Estimate(rate, len(texts)), _RATE),
        Figure("The same through the readers alone", Estimate(bare_rate(texts), len(texts)), _RATE),
    ]
