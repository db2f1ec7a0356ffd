"""Try it: place a post as it is typed, neutralize it, or scan an export."""

import asyncio
import shutil
from collections.abc import Coroutine
from contextlib import aclosing
from dataclasses import dataclass, field
from datetime import timedelta
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory
from typing import IO

from aiohttp import web

from adapters.exports import read_export
from bot.chat.assessing import context_in
from bot.chat.context import NotAllowedError, checked_text, spend
from bot.console.visit import Route, Visit
from bot.features.neutralize.routes import MAX_CHARACTERS, REWRITES
from bot.jobs.attempts import ModelWork
from bot.llm.gate import Priority
from bot.logs import describe
from bot.scanning.scan import Scan
from bot.scanning.trial import Trial
from core.chat.message import Community
from core.errors import InputError
from core.rewriting.loop import Progress
from core.rewriting.result import Neutralization
from core.scoring.assess import assess
from core.scoring.verdict import Verdict
from storage.communities.members import Limit
from storage.privacy import erase_community
from storage.tables import Outcome

LARGEST_UPLOAD = 50 * 2**20
SCANS = Limit("scan", 3, timedelta(hours=1))


@dataclass
class Work:
    is_running: bool = field(default=True, kw_only=True)
    failure: str | None = field(default=None, kw_only=True)


@dataclass
class Rewriting(Work):
    text: str
    progress: Progress | None = None
    result: Neutralization | None = None


@dataclass
class Scanning(Work):
    name: str
    total: int = 0
    done: int = 0
    flagged: int = 0
    failed: int = 0
    trial: Trial = field(default_factory=Trial)
    # Where its cases are. A moderator's scan keeps none.
    community: Community | None = None


async def show(visit: Visit, problem: str | None = None) -> web.Response:
    rewriting = visit.desk.work.get("rewriting")
    text = visit.typed("text") or (rewriting.text if rewriting else "")
    return visit.render(
        "try.html",
        problem=problem,
        text=text,
        verdict=await _place(visit, text),
        rewriting=rewriting,
        scanning=visit.desk.work.get("scanning"),
        most_characters=MAX_CHARACTERS,
        largest_megabytes=LARGEST_UPLOAD // 2**20,
    )


async def neutralize(visit: Visit) -> web.Response:
    try:
        work = Rewriting(checked_text(visit.typed("text"), MAX_CHARACTERS))
        await _admit(visit, "rewriting", work, REWRITES)
    except NotAllowedError as refusal:
        return await show(visit, str(refusal))
    visit.site.background.start(_run(work, _neutralize(visit, work)))
    return visit.redirect(visit.url("try"))


async def scan(visit: Visit) -> web.Response:
    upload = (await visit.request.post()).get("export")
    try:
        if not isinstance(upload, web.FileField):
            raise NotAllowedError("Choose a file to scan.")
        work = Scanning(_file_name(upload.filename))
        await _admit(visit, "scanning", work, SCANS)
    except NotAllowedError as refusal:
        return await show(visit, str(refusal))
    # Copied now, since the upload goes with the request.
    folder = TemporaryDirectory()
    await asyncio.to_thread(_save, upload.file, Path(folder.name) / work.name)
    visit.site.background.start(_run(work, _scan(visit, work, folder)))
    return visit.redirect(f"{visit.url('try')}#scan")


async def _place(visit: Visit, text: str) -> Verdict | None:
    """By the encoder alone, which answers between two keys."""
    if not text.strip():
        return None
    context = context_in(visit.database, visit.community)
    return await assess(text[:MAX_CHARACTERS], context, visit.policy, visit.site.runtime.calculator)


async def _admit(visit: Visit, kind: str, work: Work, limit: Limit) -> None:
    if (earlier := visit.desk.work.get(kind)) and earlier.is_running:
        raise NotAllowedError("Wait for the one that is running.")
    await visit.database.write(spend, visit.moderator, limit)
    visit.desk.work[kind] = work


async def _run(work: Work, steps: Coroutine[None, None, None]) -> None:
    try:
        await steps
    except Exception as error:
        work.failure = describe(error)
    finally:
        work.is_running = False


async def _neutralize(visit: Visit, work: Rewriting) -> None:
    runtime = visit.site.runtime

    async def note(progress: Progress) -> None:
        work.progress = progress

    await runtime.prepare()
    tried = await ModelWork(runtime, waits_for_provider=False).attempt(
        visit.community,
        Priority.INTERACTIVE,
        lambda chosen, meter: runtime.neutralizer_for(visit.policy, chosen).neutralize(
            work.text, runtime.strategy(), meter, on_progress=note
        ),
    )
    work.result, work.failure = tried.value, tried.failure


async def _scan(visit: Visit, work: Scanning, folder: TemporaryDirectory[str]) -> None:
    runtime = visit.site.runtime
    with folder:
        try:
            export = await asyncio.to_thread(read_export, Path(folder.name) / work.name)
            work.total = await asyncio.to_thread(lambda: sum(1 for _ in export))
        except InputError as error:
            raise InputError(str(error).replace(f"{folder.name}/", "")) from None
        scanning = Scan(runtime, export.name, rewrite=False, home=visit.community)
        try:
            async with aclosing(scanning.lines(export)) as lines:
                async for line in lines:
                    work.trial.add(line)
                    work.done += 1
                    work.flagged += line.outcome is Outcome.FLAGGED
                    work.failed += line.outcome is Outcome.FAILED
                    work.failure = line.outage
        finally:
            if visit.moderator.member:
                await runtime.database.write(erase_community, scanning.community)
    work.community = None if visit.moderator.member else scanning.community


def _file_name(given: str) -> str:
    name = PurePosixPath(given.replace("\\", "/")).name
    return (
        "".join(c if c.isalnum() or c in " .-_" else "_" for c in name)[-60:].strip(". ")
        or "export"
    )


def _save(upload: IO[bytes], file: Path) -> None:
    with file.open("wb") as saved:
        shutil.copyfileobj(upload, saved)


ROUTES: tuple[Route, ...] = (
    ("GET", "try", show),
    ("POST", "try/place", show),
    ("POST", "try/neutralize", neutralize),
    ("POST", "try/scan", scan),
)
