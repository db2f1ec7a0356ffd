"""What a handler is given."""

from dataclasses import dataclass

from bot import wording
from bot.jobs.job import Scheduler
from bot.settings import Settings
from core.card import Card, paragraph
from core.message import Community, Member
from core.platform import Interaction, Platform, ReplyToken
from core.policy import Policy
from storage import communities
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
    settings: Settings

    @property
    def member(self) -> Member:
        return self.interaction.member

    async def policy(self, channel_id: str | None = None) -> Policy:
        return await self.database.read(communities.policy_for, self.community, channel_id)

    async def reply(self, card: Card) -> ReplyToken:
        return await self.interaction.responder.reply(card)


def notice(text: str) -> Card:
    return Card(wording.NAME, (paragraph(text),))
