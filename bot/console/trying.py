"""Try it: place a post as it is typed, neutralize it, or scan an export."""

import asyncio
from dataclasses import dataclass
from datetime import timedelta

from aiohttp import web

from bot import wording as shared
from bot.chat.assessing import context_in
from bot.chat.context import NotAllowedError, checked_text, spend
from bot.console import uploads
from bot.console.visit import Outcome, Route, Visit, refused_on
from bot.features.neutralize.routes import MAX_CHARACTERS, REWRITES
from bot.jobs.attempts import ModelWork
from bot.llm.gate import Priority
from bot.logs import describe
from core.chat.message import FILE_PLATFORM, Community
from core.rewriting.loop import Progress
from core.rewriting.result import Neutralization
from core.scoring.assess import assess
from core.scoring.verdict import Verdict
from storage import communities
from storage.communities.members import Limit
from storage.privacy import erase_community

LARGEST_UPLOAD = 50 * 2**20
MOST_FILES = 20
SCANS = Limit("scan", 3, timedelta(hours=1))
_BUSY = "Wait for the one that is running."


@dataclass
class Rewriting:
    text: str
    is_running: bool = True
    progress: Progress | None = None
    result: Neutralization | None = None
    failure: str | None = None


async def show(visit: Visit, problem: str | None = None) -> web.Response:
    rewriting = visit.desk.work.get("rewriting")
    text = visit.typed("text") or (rewriting.text if rewriting else "")
    worst = [post for upload in _uploads(visit) for post in upload.trial.worst]
    return visit.render(
        "try.html",
        problem=problem,
        text=text,
        verdict=await _place(visit, text),
        rewriting=rewriting,
        uploads=_uploads(visit),
        mentions=await visit.mentions(*(row.text for row, *_ in worst)),
        kept=await _kept_scans(visit),
        most_files=MOST_FILES,
        most_characters=MAX_CHARACTERS,
        largest_megabytes=LARGEST_UPLOAD // 2**20,
    )


async def neutralize(visit: Visit) -> web.Response:
    work = Rewriting(checked_text(visit.typed("text"), MAX_CHARACTERS))
    if (earlier := visit.desk.work.get("rewriting")) and earlier.is_running:
        raise NotAllowedError(_BUSY)
    await visit.database.write(spend, visit.moderator, REWRITES)
    visit.desk.work["rewriting"] = work
    visit.site.background.start(_neutralize(visit, work))
    return visit.redirect(visit.url("try"))


async def scan(visit: Visit) -> web.Response:
    posted = (await visit.request.post()).getall("export", [])
    files = [each for each in posted if isinstance(each, web.FileField)]
    if not 0 < len(files) <= MOST_FILES:
        raise NotAllowedError(f"Choose from 1 to {MOST_FILES} files. More can go in a zip.")
    if any(each.is_running for each in _uploads(visit)):
        raise NotAllowedError(_BUSY)
    await visit.database.write(spend, visit.moderator, SCANS)
    visit.desk.work["uploads"] = [await uploads.receive(each) for each in files]
    turn = asyncio.Lock()
    for upload in _uploads(visit):
        visit.site.background.start(uploads.scan(visit, upload, turn))
    return visit.redirect(f"{visit.url('try')}#scan")


async def choose_column(visit: Visit) -> web.Response:
    for upload in _uploads(visit):
        columns = {str(place): name for place, name in enumerate(upload.columns)}
        if upload.name == visit.typed("file") and visit.typed("column") in columns:
            upload.choose(columns[visit.typed("column")])
            return visit.redirect(f"{visit.url('try')}#scan")
    return await show(visit, "That file is no longer waiting. Drop it again.")


async def remove_scan(visit: Visit) -> web.Response:
    kept = {visit.site.key_of(each): each for each in await _kept_scans(visit)}
    if (community := kept.get(visit.typed("scan"))) is None:
        return await show(visit, shared.UNKNOWN_CONTROL)
    if any(each.is_running for each in _uploads(visit)):
        return await show(visit, _BUSY)
    await visit.database.write(erase_community, community)
    visit.desk.work["uploads"] = [it for it in _uploads(visit) if it.community != community]
    landing = "/" if community == visit.community else visit.url("try")
    return visit.redirect(landing, Outcome("The scan is removed, with its cases."))


def _uploads(visit: Visit) -> list[uploads.Upload]:
    return list(visit.desk.work.get("uploads", ()))


async def _kept_scans(visit: Visit) -> list[Community]:
    """They are the operator's alone."""
    if visit.moderator.member:
        return []
    return [it.community for it in await visit.database.read(communities.present, [FILE_PLATFORM])]


async def _place(visit: Visit, text: str) -> Verdict | None:
    """By the encoder alone, which answers between two keys."""
    if not text.strip():
        return None
    context = context_in(visit.database, visit.community)
    return await assess(text[:MAX_CHARACTERS], context, visit.policy, visit.site.runtime.calculator)


async def _neutralize(visit: Visit, work: Rewriting) -> None:
    runtime = visit.site.runtime

    async def note(progress: Progress) -> None:
        work.progress = progress

    try:
        await runtime.models.prepare_rewrites()
        tried = await ModelWork(runtime, waits_for_provider=False).attempt(
            visit.community,
            Priority.INTERACTIVE,
            lambda chosen, meter: runtime.neutralizer_for(visit.policy, chosen).neutralize(
                work.text, runtime.strategy(), meter, on_progress=note
            ),
        )
        work.result, work.failure = tried.value, tried.failure
    except Exception as error:
        work.failure = describe(error)
    finally:
        work.is_running = False


ROUTES: tuple[Route, ...] = (
    ("GET", "try", show),
    ("POST", "try/place", show),
    ("POST", "try/neutralize", refused_on(show, neutralize)),
    ("POST", "try/scan", refused_on(show, scan)),
    ("POST", "try/column", choose_column),
    ("POST", "try/remove", remove_scan),
)
