"""`/polquad lens`, its message action and its buttons."""

import asyncio
import re
from collections.abc import Sequence
from dataclasses import replace
from datetime import timedelta

from sqlmodel import Session

from adapters.exports import articles
from bot.chat.context import Context, NotAllowedError, spend
from bot.chat.routes import Access, ButtonRoute, CommandRoute, Control, MessageRoute, Route, row_id
from bot.features.lens import cards, wording
from bot.llm.budget import Budget
from bot.settings import LOCAL_MODEL
from core.chat.card import Attachment
from core.chat.message import Message, SharedFile
from core.chat.platform import CommandSpec, MessageActionSpec
from core.errors import BudgetError, InputError, PlatformError
from core.lens.article import MAX_CHARACTERS, MIN_CHARACTERS, Article, accept, too_long
from core.lens.framing_map import Source
from core.text.cleaning import clean
from storage.communities.members import Limit
from storage.requests import framing_maps
from storage.tables import LensRequest

COMMAND = "lens"
LIMIT = Limit("lens", 3, timedelta(hours=1))
FILENAME = "polquad-framing-map.html"
_SPEC = CommandSpec(COMMAND, wording.ABOUT_LENS, "text", wording.ARGUMENT, takes_file=True)

# Apart from the limit on maps, so that a file that is refused does not cost the member one.
DOWNLOADS = Limit("lens-download", 10, timedelta(hours=1))
# Words beside a link or a file are a comment on it. More than this is a post of its own.
_COMMENT_CHARACTERS = 600
_READABLE_SUFFIXES = articles.TEXT_SUFFIXES + articles.HTML_SUFFIXES
_LINK = re.compile(r"https?://|\bwww\.", re.IGNORECASE)


async def map_text(context: Context, text: str) -> None:
    if text.strip() or context.interaction.files:
        await _request(context, text, context.interaction.files)
        return
    request = await context.database.read(framing_maps.latest, context.community, context.member.id)
    if request is None:
        raise NotAllowedError(wording.NO_MAP)
    await _show(context, request)


async def map_message(context: Context, message: Message) -> None:
    await _request(context, message.text, message.files, message.previews, message.author.id)


async def show(context: Context, subject: str) -> None:
    await _show(context, await _own(context, subject))


async def send_page(context: Context, subject: str) -> None:
    # Jinja2 is loaded only when there is a page to draw.
    from bot.features.lens.page import render_map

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
    community, member_id = context.community, context.member.id

    def admit(session: Session) -> LensRequest | None:
        if framing_maps.was_delivered(session, community, context.interaction.id):
            return None
        last = framing_maps.latest(session, community, member_id)
        if last and not last.is_finished:
            raise NotAllowedError(wording.ALREADY_READING)
        request = framing_maps.add(
            session,
            community,
            article,
            source,
            interaction_id=context.interaction.id,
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
        current = await context.database.write(framing_maps.set_token, request, token)
        context.scheduler.schedule([current])


async def _own(context: Context, subject: str) -> LensRequest:
    request = await context.database.read(framing_maps.get, context.community, row_id(subject) or 0)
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


ROUTES: tuple[Route, ...] = (
    CommandRoute(_SPEC, map_text, Access.MEMBER),
    MessageRoute(MessageActionSpec(COMMAND, wording.ACTION), map_message, Access.MEMBER),
    ButtonRoute(Control.MAP, show, Access.MEMBER),
    ButtonRoute(Control.MAP_PAGE, send_page, Access.MEMBER),
)


async def find_article(
    context: Context, text: str, files: Sequence[SharedFile], previews: Sequence[str]
) -> tuple[Article, Source]:
    try:
        if file := next((it for it in files if it.name.lower().endswith(_READABLE_SUFFIXES)), None):
            return await _download(context, file), Source.TEXT
        return await asyncio.to_thread(_from_words, text, previews, has_files=bool(files))
    except InputError as error:
        raise NotAllowedError(str(error)) from None


async def _download(context: Context, file: SharedFile) -> Article:
    if file.size > articles.MAX_FILE_BYTES:
        raise InputError(articles.TOO_LARGE)
    await context.database.write(spend, context, DOWNLOADS)
    try:
        content = await context.platform.download(file, limit=articles.MAX_FILE_BYTES)
    except PlatformError as error:
        raise InputError(wording.NO_DOWNLOAD.format(reason=error)) from None
    article = await asyncio.to_thread(articles.read_article, content, file.name)
    return article if article.title else replace(article, title=file.name)


def _from_words(text: str, previews: Sequence[str], *, has_files: bool) -> tuple[Article, Source]:
    if len(text) > MAX_CHARACTERS:
        raise too_long(text)
    words = _readable(text)
    if previews and len(words) <= _COMMENT_CHARACTERS:
        return accept("\n\n".join([*map(_readable, previews), words])), Source.PREVIEW
    has_link = bool(_LINK.search(text))
    if len(words) < MIN_CHARACTERS and (has_link or has_files):
        raise InputError(wording.NO_PREVIEW if has_link else wording.NOT_A_TEXT_FILE)
    return accept(words), Source.TEXT_WITH_LINK if has_link else Source.TEXT


def _readable(text: str) -> str:
    """Without the chat's markup, mentions and links, but with its lines."""
    return "\n".join(map(clean, text.splitlines())).strip()
