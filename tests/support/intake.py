"""The live path's intake on a test's own database, with every score left to the language model."""

from dataclasses import replace
from unittest import mock

from adapters.models.calculator.reader import EncoderReader
from bot.features.flagging.sources import Chat
from bot.live_path import Intake
from bot.llm.models import Models
from bot.runtime import Runtime
from bot.settings import Settings
from core.compass import Position, Score
from core.scoring.reasons import reasons_in
from core.scoring.verdict import Verdict


class LunchReader(EncoderReader):
    """Takes talk of lunch for ordinary chat, and nothing else."""

    def read(self, post):
        return replace(super().read(post), may_matter="lunch" not in post.text)


def screening_lunch():
    return mock.patch("bot.llm.models.EncoderReader", LunchReader)


class Alone(Chat):
    """No platform: nothing is answered, and nobody is exempt."""

    async def quote(self, message):
        return None

    async def is_exempt(self, message, policy):
        return False


def intake_of(database, platforms=None, **options):
    settings = Settings(calculator="model")
    with screening_lunch():
        models = Models(settings, database, pause_seconds=0)
    source = Chat(database, platforms) if platforms else Alone(database, {})
    return Intake(Runtime(settings, database, models), source, **options)


def verdict_at(x, y=0.0, *, abusive=False, threat=False):
    score = Score(Position(x, y), abusive or threat, threat, political=True)
    return Verdict(score, reasons_in(score, 7))
