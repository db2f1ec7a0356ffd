"""What a handler is given, and the checks that many handlers make."""

from contextlib import suppress
from dataclasses import dataclass, replace
from math import ceil

from sqlmodel import Session

from bot import wording
from bot.jobs.tasks import Scheduler
from bot.settings import Settings
from core.card import Answers, Card, Form, TextInput, paragraph
from core.cleaning import clean
from core.errors import PlatformError
from core.message import Community, Member, Message, MessageRef
from core.platform import Interaction, Platform, ReplyToken
from core.policy import Policy
from storage import communities
from storage.communities import members
from storage.communities.members import Limit
from storage.db.database import Database

_TEXT_FIELD = "text"
# The most that a field holds on Slack.
_MOST_TYPED_CHARACTERS = 3000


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

    async def open(self, form: Form) -> None:
        await self.interaction.responder.open(form)


def notice(text: str) -> Card:
    return Card(wording.NAME, (paragraph(text),))


def spend(session: Session, context: Context, limit: Limit) -> None:
    """Count one use by this member, or refuse, which undoes the rest of the transaction."""
    key = context.database.digest(limit.name, context.member.id)
    if wait := members.count_use(session, context.community, key, limit):
        raise NotAllowedError(wording.RATE_LIMITED.format(minutes=ceil(wait.total_seconds() / 60)))


def text_field(label: str, initial: str, hint: str) -> TextInput:
    return TextInput(_TEXT_FIELD, label, initial, multiline=True, hint=hint)


def typed_text(answers: Answers) -> str:
    text = (answers.one(_TEXT_FIELD) or "").strip()
    if len(text) > _MOST_TYPED_CHARACTERS:
        raise NotAllowedError(wording.TOO_LONG.format(limit=_MOST_TYPED_CHARACTERS))
    if not clean(text):
        raise NotAllowedError(wording.NO_WORDS)
    return text


async def replied_to(
    platform: Platform, post: MessageRef, reply_to_id: str | None
) -> Message | None:
    if reply_to_id:
        # Context helps, but the lack of it must not hold up a case.
        with suppress(PlatformError):
            return await platform.fetch(replace(post, id=reply_to_id))
    return None
