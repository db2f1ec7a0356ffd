"""Posts for tests, and a provider that knows how to score and rewrite them."""

import asyncio
from datetime import UTC, datetime
from pathlib import Path

from core.chat.message import Community, Member, Message, MessageRef
from core.rewriting import prompts

ROOT = Path(__file__).parents[2]

STRIDENT = "Those socialist traitors in government want to destroy our country with their taxes!"
STRIDENT_LEFT = "Greedy capitalist crooks in government are robbing workers with their tax cuts!"
CIVIL = "I would prefer the government to lower income taxes a little."
ABUSIVE = "Immigrants are vermin and the government knows it."
THREAT = "I know where you live, and I am going to come round and stab you."
CHAT = "Anyone up for lunch at noon?"
REWRITE = "I think the government's taxes are harming our country."
OPINION = "Tax policy has costs and benefits for our country."

COMMUNITY = Community("discord", "1")


def teach(provider):
    provider.scores.update(traitors=(9, 3), crooks=(-9, -3), vermin=(4, 3, True), prefer=(4, 0))
    provider.scores["harming"] = (0.5, 0)
    provider.rewrite = lambda request: OPINION if is_opinion(request) else REWRITE
    return provider


def is_opinion(request):
    return request.instructions.startswith(prompts.template("agent").instructions)


def message(text, message_id="10", *, community=COMMUNITY, is_bot=False, **fields):
    return Message(
        MessageRef(community, "general", message_id),
        Member("author-7", "Alice Example", is_bot=is_bot),
        text,
        datetime(2026, 3, 2, 12, tzinfo=UTC),
        **fields,
    )


def stored_bytes(home):
    """Everything in the data folder, the WAL and the job queues included."""
    return b"".join(path.read_bytes() for path in home.iterdir() if path.is_file())


async def eventually(find, timeout=30, pause=0.02):
    """The first true result of `find()`, which may be a coroutine function."""
    for _ in range(int(timeout / pause)):
        found = find()
        if found := await found if asyncio.iscoroutine(found) else found:
            return found
        await asyncio.sleep(pause)
    raise AssertionError("Timed out.")
