"""What the encoder makes of a batch. Its flags never wait for a language model."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from sqlmodel import Session

from bot.chat.context import replied_to
from bot.features.flagging.scoring import Scored, record_score
from bot.jobs.attempts import Tried
from bot.runtime import Runtime
from core.cleaning import clean
from core.compass import Score
from core.message import Message
from core.models import Glance, Screen
from core.platform import Platform
from core.trained_calculator import CalculatorMode, TrainedCalculator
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

    @property
    def is_flagged(self) -> bool:
        return self.score.is_flagged(self.threshold)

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
    by_encoder: EncoderScore | None = None


async def screen_out(
    database: Database, screen: Screen | None, messages: Sequence[Message]
) -> list[Arrival]:
    """Set aside bots' posts, those with no words, and ordinary chat."""

    def screen_share(share: Sequence[Message]) -> list[Arrival]:
        texts = ["" if message.author.is_bot else clean(message.text) for message in share]
        outcomes = dict.fromkeys(filter(None, texts), Outcome.WAITING)
        if screen and outcomes:
            for text, passes in zip(outcomes, screen.passes(list(outcomes)), strict=True):
                outcomes[text] = Outcome.WAITING if passes else Outcome.SCREENED
        return [
            Arrival(message, database.digest(message.text), outcomes.get(text, Outcome.SKIPPED))
            for message, text in zip(share, texts, strict=True)
        ]

    shares = [messages[n : n + _PER_THREAD] for n in range(0, len(messages), _PER_THREAD)]
    screened = await asyncio.gather(*(asyncio.to_thread(screen_share, each) for each in shares))
    return [arrival for share in screened for arrival in share]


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
        messages = [
            it.message for it in batch if it.outcome is Outcome.WAITING or it.message.edited_at
        ]
        if not messages or self._runtime.settings.calculator is CalculatorMode.MODEL:
            return list(batch)
        calculator = self._runtime.models.current.calculator
        glances = await asyncio.to_thread(lambda: [calculator.glance(m.text) for m in messages])
        thresholds = await self._runtime.database.read(self._thresholds, messages)
        each = zip(messages, glances, thresholds, strict=True)
        scores = await asyncio.gather(*(self._score(calculator, *one) for one in each))
        by_message = dict(zip(messages, scores, strict=True))
        return [replace(it, by_encoder=by_message.get(it.message)) for it in batch]

    async def _score(
        self, calculator: TrainedCalculator, message: Message, glance: Glance, threshold: float
    ) -> EncoderScore | None:
        quote = None
        # A look-up costs an API call, so it is made only for a case or to decide on one.
        if glance.needs_context or glance.score.is_flagged(threshold):
            quote = await self._quote(message)
        if glance.needs_context:
            context = self._runtime.recent.context(message.ref, quote.text if quote else None)
            glance = await asyncio.to_thread(calculator.glance, message.text, context)
        if calculator.needs_model(glance):
            return None
        is_live = self._file_threshold is None
        return EncoderScore(self._runtime, calculator, glance.score, threshold, quote, is_live)

    def _thresholds(self, session: Session, messages: Sequence[Message]) -> list[float]:
        if self._file_threshold is not None:
            return [self._file_threshold] * len(messages)
        places = [(message.ref.community, message.home_channel_id) for message in messages]
        policies = {place: communities.policy_for(session, *place) for place in set(places)}
        return [policies[place].threshold for place in places]


async def quote_from_chat(platforms: Mapping[str, Platform], message: Message) -> Quote | None:
    platform = platforms[message.ref.community.platform]
    with suppress(TimeoutError):
        async with asyncio.timeout(LOOK_UP_SECONDS):
            if answered := await replied_to(platform, message.ref, message.reply_to_id):
                return Quote(answered.text, answered.author.id)
    return None
