"""`/polquad lens`, its message action and its buttons."""

import asyncio
from collections.abc import Sequence
from datetime import timedelta

from sqlmodel import Session

from bot.budget import Budget
from bot.chat.context import Context, NotAllowedError
from bot.chat.controls import row_id
from bot.chat.rate_limits import spend
from bot.chat.route import Access, ButtonRoute, CommandRoute, MessageRoute, Route
from bot.lens import cards, wording
from bot.lens.sources import find_article
from bot.lens.tasks import due_for
from bot.settings import LOCAL_MODEL
from core.card import Attachment
from core.errors import BudgetError
from core.message import Message, SharedFile
from core.platform import CommandSpec, MessageActionSpec
from storage import lens_requests
from storage.tables.lens import LensRequest
from storage.throttles import Limit

COMMAND = "lens"
LIMIT = Limit("lens", 3, timedelta(hours=1))
FILENAME = "polquad-framing-map.html"


async def map_text(context: Context, text: str) -> None:
    if text.strip() or context.interaction.files:
        await _request(context, text, context.interaction.files)
        return
    request = await context.database.read(
        lens_requests.latest, context.community, context.member.id
    )
    if request is None:
        raise NotAllowedError(wording.NO_MAP)
    await _show(context, request)


async def map_message(context: Context, message: Message) -> None:
    await _request(context, message.text, message.files, message.previews, message.author.id)


async def show(context: Context, subject: str) -> None:
    await _show(context, await _own(context, subject))


async def send_page(context: Context, subject: str) -> None:
    # Jinja2 is loaded only when there is a page to draw.
    from bot.lens.page import render_map

    request = await _own(context, subject)
    if request.result is None:
        raise NotAllowedError(wording.GONE)
    page = await asyncio.to_thread(render_map, request.article, request.result, request.source)
    file = Attachment(FILENAME, page.encode())
    await context.interaction.responder.reply(cards.lens_card(request), [file])


async def _request(
    context: Context,
    text: str,
    files: Sequence[SharedFile],
    previews: Sequence[str] = (),
    author_id: str | None = None,
) -> None:
    if await _is_over_budget(context):
        raise NotAllowedError(wording.OVER_BUDGET)
    article, source = await find_article(context, text, files, previews)
    community, member_id, interaction_id = (
        context.community,
        context.member.id,
        context.interaction.id,
    )

    def admit(session: Session) -> LensRequest | None:
        if lens_requests.was_delivered(session, community, interaction_id):
            return None
        last = lens_requests.latest(session, community, member_id)
        if last and not last.is_finished:
            raise NotAllowedError(wording.ALREADY_READING)
        request = lens_requests.add(
            session,
            community,
            article,
            source,
            interaction_id=interaction_id,
            member_id=member_id,
            author_id=author_id,
        )
        spend(session, context, LIMIT)
        return request

    if request := await context.database.write(admit):
        await _show(context, request)


async def _show(context: Context, request: LensRequest) -> None:
    """Each look at an unfinished map gives the job a fresh token to answer on."""
    is_paused = not request.is_finished and await _is_over_budget(context)
    token = await context.reply(cards.lens_card(request, is_paused=is_paused))
    if not request.is_finished:
        current = await context.database.write(lens_requests.set_token, request, token)
        await context.scheduler.enqueue(due_for(current))


async def _own(context: Context, subject: str) -> LensRequest:
    request = await context.database.read(
        lens_requests.get, context.community, row_id(subject) or 0
    )
    if request is None or request.member_id != context.member.id:
        raise NotAllowedError(wording.GONE)
    return request


async def _is_over_budget(context: Context) -> bool:
    settings = context.settings
    try:
        await Budget(context.database, settings).check(
            context.community, costs_money=settings.model != LOCAL_MODEL
        )
    except BudgetError:
        return True
    return False


_SPEC = CommandSpec(COMMAND, wording.ABOUT_LENS, "text", wording.ARGUMENT, takes_file=True)

ROUTES: tuple[Route, ...] = (
    CommandRoute(_SPEC, map_text, Access.MEMBER),
    MessageRoute(MessageActionSpec(COMMAND, wording.ACTION), map_message, Access.MEMBER),
    ButtonRoute(cards.SHOW, show, Access.MEMBER),
    ButtonRoute(cards.PAGE, send_page, Access.MEMBER),
)
