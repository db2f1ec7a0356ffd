"""`/neutralize`, its message action, and `/polquad last`."""

from datetime import timedelta

from sqlmodel import Session

from bot import wording
from bot.chat.authors import request_cards
from bot.chat.context import Context, NotAllowedError
from bot.chat.rate_limits import spend
from bot.chat.route import Access, CommandRoute, MessageRoute, Route
from bot.jobs.job import answering
from core.cleaning import clean
from core.message import Message
from core.platform import CommandSpec, MessageActionSpec
from storage import requests
from storage.tables import Request
from storage.throttles import Limit

COMMAND = "neutralize"
# The most that Discord lets a command's option hold.
MAX_CHARACTERS = 6000
LIMIT = Limit("neutralize", 10, timedelta(hours=1))


async def neutralize_text(context: Context, text: str, author_id: str | None = None) -> None:
    if len(text) > MAX_CHARACTERS:
        raise NotAllowedError(wording.TOO_LONG.format(limit=MAX_CHARACTERS))
    if not clean(text):
        raise NotAllowedError(wording.NO_TEXT)

    def admit(session: Session) -> Request | None:
        request = requests.add(
            session,
            context.community,
            interaction_id=context.interaction.id,
            channel_id=context.interaction.channel_id,
            member_id=context.member.id,
            author_id=author_id,
            text=text,
        )
        if request:
            spend(session, context, LIMIT)
        return request

    request = await context.database.write(admit)
    if request is None:
        return
    token = await context.reply(request_cards.WORKING)
    await context.database.write(requests.set_token, context.community, request.id, token)
    await context.scheduler.enqueue([answering(request)])


async def neutralize_message(context: Context, message: Message) -> None:
    await neutralize_text(context, message.text, message.author.id)


async def show_last(context: Context, _: str) -> None:
    request = await context.database.read(requests.latest, context.community, context.member.id)
    if request is None:
        raise NotAllowedError(wording.NO_REQUEST)
    policy = await context.policy(request.channel_id)
    await context.reply(request_cards.request_card(request, policy))


ROUTES: tuple[Route, ...] = (
    CommandRoute(CommandSpec(COMMAND, wording.ABOUT_NEUTRALIZE), neutralize_text, Access.MEMBER),
    MessageRoute(
        MessageActionSpec(COMMAND, wording.NEUTRALIZE_ACTION), neutralize_message, Access.MEMBER
    ),
    CommandRoute(CommandSpec("last", wording.ABOUT_LAST), show_last, Access.MEMBER),
)
