"""What the encoder makes of a batch. Its flags never wait for a language model."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from sqlmodel import Session

from bot.chat.context import replied_to
from bot.features.flagging.scoring import Scored, record_score, watched_phrase
from bot.jobs.attempts import Tried
from bot.runtime import Runtime
from core.chat.message import Community, Message
from core.chat.platform import Platform
from core.chat.policy import Policy
from core.compass import Score
from core.models import Glance, Screen
from core.scoring.trained_calculator import CalculatorMode, TrainedCalculator
from core.text import phrases
from core.text.cleaning import clean
from core.usage import Usage
from storage import communities
from storage.db.database import Database
from storage.tables import Outcome, PendingPost

# Slack wants its event acknowledged within three seconds, and the look-ups come first.
LOOK_UP_SECONDS = 2.0

# The encoder uses one core, so a flood's full batch is screened on two.
_PER_THREAD = 32


@dataclass(frozen=True)
class Quote:
    """The post that another one answers."""

    text: str
    author_id: str | None = None


@dataclass(frozen=True)
class EncoderScore:
    runtime: Runtime
    calculator: TrainedCalculator
    score: Score
    threshold: float
    quote: Quote | None
    is_live: bool

    def record(self, session: Session, post: PendingPost) -> Scored:
        post.reply_to_author_id = self.quote.author_id if self.quote else None
        return record_score(
            session,
            self.runtime,
            post,
            Tried(self.calculator, Usage(), self.score),
            threshold=self.threshold,
            reply_to=self.quote.text if self.quote else None,
            is_live=self.is_live,
        )


@dataclass(frozen=True)
class Arrival:
    """A message on its way in. One that is `WAITING` needs a score."""

    message: Message
    text_hash: str
    outcome: Outcome
    policy: Policy
    is_watched: bool = False
    by_encoder: EncoderScore | None = None
    is_surely_political: bool = False

    @property
    def text_to_score(self) -> str:
        return phrases.without(self.message.text, self.policy.allowed_phrases)


async def screen_out(
    database: Database, screen: Screen | None, messages: Sequence[Message]
) -> list[Arrival]:
    """Set aside bots' posts, those with no words, and ordinary chat that has no watched phrase."""
    policies = await database.read(_policies, messages)

    def arrive(message: Message) -> Arrival:
        policy = policies[message.ref.community, message.home_channel_id]
        is_watched = not message.author.is_bot and watched_phrase(message.text, policy) is not None
        return Arrival(message, database.digest(message.text), Outcome.WAITING, policy, is_watched)

    def screen_share(share: Sequence[Message]) -> list[Arrival]:
        arrivals = list(map(arrive, share))
        texts = ["" if it.message.author.is_bot else clean(it.text_to_score) for it in arrivals]
        outcomes = dict.fromkeys(filter(None, texts), Outcome.WAITING)
        if screen and outcomes:
            for text, passes in zip(outcomes, screen.passes(list(outcomes)), strict=True):
                outcomes[text] = Outcome.WAITING if passes else Outcome.SCREENED
        return [
            it if it.is_watched else replace(it, outcome=outcomes.get(text, Outcome.SKIPPED))
            for it, text in zip(arrivals, texts, strict=True)
        ]

    shares = [messages[n : n + _PER_THREAD] for n in range(0, len(messages), _PER_THREAD)]
    screened = await asyncio.gather(*(asyncio.to_thread(screen_share, each) for each in shares))
    return [arrival for share in screened for arrival in share]


def _policies(session: Session, messages: Sequence[Message]) -> dict[tuple[Community, str], Policy]:
    places = {(message.ref.community, message.home_channel_id) for message in messages}
    return {place: communities.policy_for(session, *place) for place in places}


class EncoderScorer:
    """With a `file_threshold`, the posts are a file's, and no channel's policy applies."""

    def __init__(
        self,
        runtime: Runtime,
        quote: Callable[[Message], Awaitable[Quote | None]],
        *,
        file_threshold: float | None = None,
    ) -> None:
        self._runtime = runtime
        self._quote = quote
        self._file_threshold = file_threshold

    async def score(self, batch: Sequence[Arrival]) -> list[Arrival]:
        """Those that it is unsure of, or cannot read, are left for the language model."""
        # However harmless an edit looks, it may have a case to bring up to date.
        due = [it for it in batch if it.outcome is Outcome.WAITING or it.message.edited_at]
        is_by_model = self._runtime.settings.calculator is CalculatorMode.MODEL
        if not due or (is_by_model and self._file_threshold is not None):
            return list(batch)
        calculator = self._runtime.models.current.calculator
        glances = await asyncio.to_thread(lambda: [calculator.glance(a.text_to_score) for a in due])
        each = zip(due, glances, strict=True)
        scored = await asyncio.gather(*(self._score(calculator, *one) for one in each))
        by_message = {it.message: it for it in scored}
        return [by_message.get(it.message, it) for it in batch]

    async def _score(
        self, calculator: TrainedCalculator, arrival: Arrival, glance: Glance
    ) -> Arrival:
        message, is_live = arrival.message, self._file_threshold is None
        threshold = arrival.policy.threshold if is_live else self._file_threshold or 0
        arrival = replace(arrival, is_surely_political=glance.is_surely_political)
        # A threat never waits for a language model, whichever calculator was chosen.
        if self._runtime.settings.calculator is CalculatorMode.MODEL and not glance.score.threat:
            return arrival
        quote = None
        # A look-up costs an API call, so it is made only for a case or to decide on one.
        if glance.needs_context or glance.score.is_flagged(threshold) or arrival.is_watched:
            quote = await self._quote(message)
        if glance.needs_context:
            context = self._runtime.recent.context(message.ref, quote.text if quote else None)
            glance = await asyncio.to_thread(calculator.glance, arrival.text_to_score, context)
        if calculator.needs_model(glance) and not glance.score.threat:
            return arrival
        score = EncoderScore(self._runtime, calculator, glance.score, threshold, quote, is_live)
        return replace(arrival, by_encoder=score)


async def quote_from_chat(platforms: Mapping[str, Platform], message: Message) -> Quote | None:
    platform = platforms[message.ref.community.platform]
    with suppress(TimeoutError):
        async with asyncio.timeout(LOOK_UP_SECONDS):
            if answered := await replied_to(platform, message.ref, message.reply_to_id):
                return Quote(answered.text, answered.author.id)
    return None
