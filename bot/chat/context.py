"""What a handler is given, and the checks that many handlers make."""

import asyncio
import logging
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from math import ceil

from sqlmodel import Session

from bot import wording
from bot.chat.names import with_names
from bot.jobs.tasks import Scheduler
from bot.settings import Settings
from core.chat.card import Answers, Button, Card, Choice, Form, Option, TextInput, paragraph
from core.chat.message import MAX_MESSAGE_CHARACTERS, Community, Member, Message, MessageRef
from core.chat.platform import Interaction, Platform, ReplyToken
from core.chat.policy import Policy
from core.errors import PlatformError
from core.text.cleaning import clean
from storage import communities
from storage.communities import members
from storage.communities.members import Limit
from storage.db.database import Database

log = logging.getLogger(__name__)

_TEXT_FIELD = "text"
# The most that a field holds on Slack.
_MOST_TYPED_CHARACTERS = 3000
_MOST_PASTED_BYTES = 4 * MAX_MESSAGE_CHARACTERS
_PASTE_SECONDS = 10


class NotAllowedError(Exception):
    """Ends a handler. The member is shown the message, at a form's field if one is named."""

    def __init__(self, message: str, field: str | None = None) -> None:
        super().__init__(message)
        self.field = field


@dataclass(frozen=True)
class Moderator:
    """Who acts, in chat or in the console. The operator is no member, and may have no platform."""

    community: Community
    database: Database
    member: Member | None
    platform: Platform | None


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

    @property
    def moderator(self) -> Moderator:
        return Moderator(self.community, self.database, self.member, self.platform)

    async def policy(self, channel_id: str | None = None) -> Policy:
        return await self.database.read(communities.policy_for, self.community, channel_id)

    async def reply(self, card: Card) -> ReplyToken:
        return await self.interaction.responder.reply(card)

    async def show(self, card: Card, *, lead: str = "", buttons: Iterable[Button] = ()) -> None:
        """Reply with names for the mentions in its quotes, and any words above or buttons below."""
        card = await with_names(self.platform, self.community, card)
        sections = (paragraph(lead), *card.sections) if lead else card.sections
        await self.reply(replace(card, sections=sections, buttons=(*card.buttons, *buttons)))

    async def open(self, form: Form) -> None:
        await self.interaction.responder.open(form)


def notice(text: str, *buttons: Button) -> Card:
    return Card(wording.NAME, (paragraph(text),), buttons=buttons)


def spend(session: Session, context: Context | Moderator, limit: Limit) -> None:
    """Count one use by this member, or refuse, which undoes the rest of the transaction."""
    if context.member is None:
        return
    key = context.database.digest(limit.name, context.member.id)
    if wait := members.count_use(session, context.community, key, limit):
        raise NotAllowedError(wording.RATE_LIMITED.format(minutes=ceil(wait.total_seconds() / 60)))


def text_field(label: str, initial: str, hint: str) -> TextInput:
    return TextInput(_TEXT_FIELD, label, initial, multiline=True, hint=hint)


def typed_text(answers: Answers, limit: int = _MOST_TYPED_CHARACTERS) -> str:
    return checked_text(answers.one(_TEXT_FIELD) or "", limit)


def checked_text(typed: str, limit: int = _MOST_TYPED_CHARACTERS) -> str:
    text = typed.strip()
    if len(text) > limit:
        raise NotAllowedError(wording.TOO_LONG.format(limit=limit), _TEXT_FIELD)
    if not clean(text):
        raise NotAllowedError(wording.NO_WORDS, _TEXT_FIELD)
    return text


def minutes_field(label: str, choices: Sequence[int], initial: int) -> Choice:
    options = tuple(Option(str(each), wording.span_of_time(each)) for each in choices)
    return Choice("minutes", label, options, str(initial))


def chosen_number(answers: Answers, field: str, choices: Sequence[int]) -> int:
    if (given := answers.one(field) or "") not in map(str, choices):
        raise NotAllowedError(wording.NO_CHOICE, field)
    return int(given)


async def replied_to(
    platform: Platform, post: MessageRef, reply_to_id: str | None
) -> Message | None:
    if reply_to_id:
        # Context helps, but the lack of it must not hold up a case.
        with suppress(PlatformError):
            return await platform.fetch(replace(post, id=reply_to_id))
    return None


async def with_pasted_text(platform: Platform, message: Message) -> Message:
    """The post with the text that was too long to send, and so became a file."""
    paste = next((file for file in message.files if file.is_paste), None)
    if paste is None or message.author.is_bot:
        return message
    try:
        async with asyncio.timeout(_PASTE_SECONDS):
            content = await platform.download(paste, limit=_MOST_PASTED_BYTES)
    except (PlatformError, TimeoutError) as error:
        log.warning("The long paste in message %s was not read. %s", message.ref.id, error)
        return message
    text = f"{message.text}\n\n{content.decode('utf-8-sig', 'replace')}".strip()
    return replace(message, text=text[:MAX_MESSAGE_CHARACTERS])
