"""Finds the article in what a member pasted or pointed at. No link is ever opened."""

import asyncio
import re
from collections.abc import Sequence
from dataclasses import replace
from datetime import timedelta

from adapters.exports import articles
from bot.chat.context import Context, NotAllowedError
from bot.chat.rate_limits import spend
from bot.lens import wording
from core.cleaning import clean
from core.errors import InputError, PlatformError
from core.lens.article import MAX_CHARACTERS, MIN_CHARACTERS, Article, accept, too_long
from core.lens.framing_map import Source
from core.message import SharedFile
from storage.throttles import Limit

# Apart from the limit on maps, so that a file that is refused does not cost the member one.
DOWNLOADS = Limit("lens-download", 10, timedelta(hours=1))
# Words beside a link or a file are a comment on it. More than this is a post of its own.
_COMMENT_CHARACTERS = 600
_LINK = re.compile(r"https?://|\bwww\.", re.IGNORECASE)


async def find_article(
    context: Context, text: str, files: Sequence[SharedFile], previews: Sequence[str]
) -> tuple[Article, Source]:
    try:
        if file := next(filter(_is_readable, files), None):
            return await _download(context, file), Source.TEXT
        return await asyncio.to_thread(_from_words, text, previews, has_files=bool(files))
    except InputError as error:
        raise NotAllowedError(str(error)) from None


def _is_readable(file: SharedFile) -> bool:
    return file.name.lower().endswith(articles.TEXT_SUFFIXES + articles.HTML_SUFFIXES)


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
