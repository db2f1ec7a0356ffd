"""What a handler is given."""

from dataclasses import dataclass

from bot import wording
from bot.jobs.job import Scheduler
from core.card import Card, paragraph
from core.message import Community, Member
from core.platform import Interaction, Platform, ReplyToken
from storage.database import Database


class NotAllowedError(Exception):
    """Ends a handler. The member is shown the message."""


@dataclass(frozen=True)
class Context:
    """One interaction inside a community, and the means to act on it."""

    interaction: Interaction
    community: Community
    platform: Platform
    database: Database
    scheduler: Scheduler

    @property
    def member(self) -> Member:
        return self.interaction.member

    async def reply(self, card: Card) -> ReplyToken:
        return await self.interaction.responder.reply(card)


def notice(text: str) -> Card:
    return Card(wording.NAME, (paragraph(text),))
