"""Asks a capable language model about a post that the encoder puts near the line."""

import asyncio
import logging
from dataclasses import replace
from time import monotonic

from core.chat.policy import DEFAULT_THRESHOLD
from core.compass import Position, Score
from core.errors import BadReplyError, BudgetError, ModelError
from core.models import Model, Post
from core.scoring import prompts
from core.scoring.calculator import ScoreStore
from core.usage import Meter

log = logging.getLogger(__name__)

PATIENCE_SECONDS = 10.0
# After a provider's fault, so that each later post does not wait to meet it too.
REST_SECONDS = 60.0
# One alone is more likely about its post.
BAD_REPLIES_BEFORE_A_REST = 3
_CALM, _SHARP = (0.0, 3.0), (5.5, DEFAULT_THRESHOLD - 0.1)
_CONTEMPT = (DEFAULT_THRESHOLD + 0.5, 10.0)
# For each answer: the least and the most magnitude of a political post, and its marks.
_KINDS: dict[str, tuple[tuple[float, float], tuple[str, ...]]] = {
    "calm": (_CALM, ()),
    "sharp": (_SHARP, ()),
    "rude": (_SHARP, ()),
    "partisan": (_CONTEMPT, ()),
    "attack": (_CONTEMPT, ("attack",)),
    "smear": (_CONTEMPT, ("smear",)),
    "abuse": (_CONTEMPT, ("abusive",)),
    "doxxing": (_CALM, ("doxxing",)),
    "at_risk": (_CALM, ("at_risk",)),
    "threat": (_CONTEMPT, ("threat", "abusive")),
}
_POLITICAL = ("partisan", "smear")


class SecondOpinion:
    def __init__(self, model: Model, store: ScoreStore) -> None:
        self._model = model
        self._store = store
        self._resting_until = 0.0
        self._bad_replies = 0

    @property
    def is_available(self) -> bool:
        return monotonic() >= self._resting_until

    async def on(self, post: Post, first: Score, reader_version: str, meter: Meter) -> Score:
        """The encoder's score as the model corrects it, or as it was if there is no answer."""
        template = prompts.template("second_opinion")
        shelf = f"{self._model.name}@opinion-{template.version}/{reader_version}"
        if known := await self._store.cached(shelf, post):
            return replace(known, scale=first.scale)
        question = template.fill(post=post.text, reply_to=post.reply_to, temperature=0)
        try:
            async with asyncio.timeout(PATIENCE_SECONDS):
                [pick] = await self._model.choose([question], tuple(_KINDS), meter)
        except (ModelError, BudgetError, TimeoutError) as error:
            self._bad_replies += 1
            if isinstance(error, BadReplyError) and self._bad_replies < BAD_REPLIES_BEFORE_A_REST:
                return first
            if self.is_available:
                log.warning("No second opinion, so the encoder's verdicts stand. %s", error)
            self._resting_until = monotonic() + REST_SECONDS
            return first
        self._bad_replies = 0
        await self._store.cache(shelf, post, score := corrected(first, pick.option))
        return score


def corrected(first: Score, kind: str) -> Score:
    """The model gives the level and the marks, and the encoder still gives the direction."""
    (least, most), marks = _KINDS[kind]
    magnitude = min(max(first.magnitude, least), most)
    position = Position.towards(first.position.x, first.position.y, magnitude=magnitude)
    political = bool(first.political) or kind in _POLITICAL
    return replace(first, position=position, political=political).marked(marks)
