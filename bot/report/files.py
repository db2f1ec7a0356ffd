"""A report as it goes to chat: with today's channel names, a picture and the page."""

import asyncio
import threading
from contextlib import suppress
from dataclasses import replace

from bot.report.figures import CHANNELS_LISTED, Report
from bot.report.period import Span
from core.card import Attachment
from core.errors import PlatformError
from core.platform import Platform
from storage import reporting
from storage.database import Database

# matplotlib is not thread-safe.
_drawing = threading.Lock()


async def files_for(database: Database, platform: Platform, report: Report) -> list[Attachment]:
    return await asyncio.to_thread(_draw, await _with_names(database, platform, report))


async def _with_names(database: Database, platform: Platform, report: Report) -> Report:
    names = {}
    # The report goes out with older names, or with ids, if need be.
    with suppress(PlatformError):
        for figures in report.channels[:CHANNELS_LISTED]:
            if channel := await platform.channel(report.community, figures.id):
                names[figures.id] = channel.name
    await database.write(reporting.remember_names, report.community, names)
    renamed = (replace(each, name=names.get(each.id, each.name)) for each in report.channels)
    return replace(report, channels=tuple(renamed))


def _draw(report: Report) -> list[Attachment]:
    from bot.report.page import render_page

    span = report.period.span
    stem = f"polquad-report-{'all' if span is Span.EVERYTHING else report.period.first}"
    page = Attachment(f"{stem}.html", render_page([report], span).encode())
    if not report.weeks:
        return [page]

    from bot.report.picture import render_picture

    with _drawing:
        return [Attachment(f"{stem}.png", render_picture(report)), page]
