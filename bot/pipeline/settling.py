"""Scores at the intake what needs no language model, so that its flag never waits for one."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass

from sqlmodel import Session

from bot.pipeline.attempt import Tried
from bot.pipeline.exemptions import LOOK_UP_SECONDS
from bot.pipeline.replies import replied_to
from bot.pipeline.scoring import Scored, record_score
from bot.wiring import Toolkit
from core.compass import Score
from core.message import Message
from core.models import Glance
from core.platform import Platform
from core.trained_calculator import CalculatorMode, TrainedCalculator
from core.usage import Usage
from storage import communities
from storage.tables import PendingPost


@dataclass(frozen=True)
class Quote:
    """The post that another one answers."""

    text: str
    author_id: str | None = None


@dataclass(frozen=True)
class Settled:
    toolkit: Toolkit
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
            self.toolkit,
            post,
            Tried(self.calculator, Usage(), self.score),
            threshold=self.threshold,
            reply_to=self.quote.text if self.quote else None,
            is_live=self.is_live,
        )


class Settler:
    """With a `file_threshold`, the posts are a file's, and no channel's policy applies."""

    def __init__(
        self,
        toolkit: Toolkit,
        quote: Callable[[Message], Awaitable[Quote | None]],
        *,
        file_threshold: float | None = None,
    ) -> None:
        self._toolkit = toolkit
        self._quote = quote
        self._file_threshold = file_threshold

    async def settle(self, messages: Sequence[Message]) -> dict[Message, Settled]:
        """Leaves out those that need the model."""
        if not messages or self._toolkit.settings.calculator is CalculatorMode.MODEL:
            return {}
        calculator = self._toolkit.models.current.calculator
        glances = await asyncio.to_thread(lambda: [calculator.glance(m.text) for m in messages])
        thresholds = await self._toolkit.database.read(self._thresholds, messages)
        each = zip(messages, glances, thresholds, strict=True)
        settled = await asyncio.gather(*(self._settle(calculator, *one) for one in each))
        return {message: it for message, it in zip(messages, settled, strict=True) if it}

    async def _settle(
        self, calculator: TrainedCalculator, message: Message, glance: Glance, threshold: float
    ) -> Settled | None:
        quote = None
        # A look-up costs an API call, so it is made only for a case or to decide on one.
        if glance.needs_context or glance.score.is_flagged(threshold):
            quote = await self._quote(message)
        if glance.needs_context:
            context = self._toolkit.recent.context(message.ref, quote.text if quote else None)
            glance = await asyncio.to_thread(calculator.glance, message.text, context)
        if calculator.needs_model(glance):
            return None
        is_live = self._file_threshold is None
        return Settled(self._toolkit, calculator, glance.score, threshold, quote, is_live)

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
