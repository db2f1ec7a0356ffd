"""Gives `assess` what it needs from the running bot: a community's context, and a model's turn."""

from dataclasses import replace
from functools import partial

import regex

from bot.jobs.attempts import ModelWork, Tried
from bot.llm.gate import Priority
from core.chat.message import Community
from core.chat.policy import Policy
from core.scoring.assess import Context, assess, without_a_score
from core.scoring.reasons import MARKED
from core.scoring.verdict import Verdict
from core.text.cleaning import clean
from storage.cases import decisions
from storage.columns import DAMAGED
from storage.db.database import Database

# Not brackets or emoji, either of which can turn harmless words into a slur.
_PUNCTUATION = regex.compile(r"[\p{P}--[\p{Ps}\p{Pe}]]", regex.V1)


def copy_hash(database: Database, text: str) -> str:
    """The same for texts that differ only in case, spacing, punctuation, links and mentions."""
    return _hash(database, _PUNCTUATION.sub(" ", clean(text)))


def _hash(database: Database, words: str) -> str:
    return database.digest("copy", " ".join(words.casefold().split()))


def context_in(database: Database, community: Community, reply_to: str | None = None) -> Context:
    return Context(reply_to, was_allowed=partial(_was_allowed, database, community))


async def _was_allowed(database: Database, community: Community, text: str) -> bool:
    # A stored hash may have been made with the punctuation in, and cannot be made again.
    hashes = copy_hash(database, text), _hash(database, clean(text))
    return bool(await database.read(decisions.allowed_text, community, *hashes))


async def assess_with_model(
    work: ModelWork,
    community: Community,
    priority: Priority,
    text: str,
    context: Context,
    policy: Policy,
) -> tuple[Verdict, Tried[Verdict]]:
    """There is a verdict even when the attempt fails."""
    tried = await work.attempt(
        community,
        priority,
        lambda chosen, meter: assess(text, context, policy, chosen.calculator, meter),
        text=text,
    )
    if tried.failure and text != DAMAGED:
        hurried = replace(context, has_time_for_an_opinion=False)
        own = await assess(text, hurried, policy, tried.calculator)
        # A model refuses the worst posts most, and that must not take their marks away.
        if not own.awaits_model or own.has(MARKED):
            own = replace(own, awaits_model=False)
            return own, Tried(tried.calculator, tried.usage, own)
    return tried.value or without_a_score(text, policy), tried
