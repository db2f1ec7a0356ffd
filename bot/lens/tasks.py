"""The jobs behind a framing map: one for each part, one to conclude, and one to show it.

They share the rewrites' queue and priority, so `/neutralize` and scoring go first at the gate,
and a restart loses one part at most.
"""

from collections.abc import Iterable
from contextlib import suppress

from sqlmodel import Session

from bot.gate import Priority
from bot.jobs.job import Job, Stage
from bot.jobs.task import JOBS_PER_SWEEP, Task, Workbench, log_failure
from bot.lens.cards import lens_card
from core.errors import RefusedError
from core.lens.framing_map import Findings
from core.lens.reader import Lens
from core.message import Community
from core.platform import ReplyToken
from storage import lens_requests
from storage.tables.lens import LensRequest

LENS = "lens"


def due_for(request: LensRequest | None) -> list[Job]:
    if request is None or (request.is_finished and request.reply_token is None):
        return []
    stage = Stage.DELIVERY if request.is_finished else Stage.REWRITING
    step = request.parts_read + request.is_finished
    return [Job(stage, request.community, request.id, step, task=LENS)]


async def _perform(bench: Workbench, job: Job) -> None:
    request = await bench.database.read(lens_requests.get, job.community, job.row_id)
    if request is None or job not in due_for(request):
        return
    if request.is_finished:
        await _show(bench, request)
        return
    step = _read_part if request.parts_read < len(request.article.parts) else _conclude
    await bench.scheduler.enqueue(due_for(await step(bench, job, request)))


async def _read_part(bench: Workbench, job: Job, request: LensRequest) -> LensRequest | None:
    article = request.article
    part = article.parts[request.parts_read]
    tried = await bench.models.attempt(
        job.community,
        Priority.REWRITING,
        lambda chosen, meter: Lens(chosen.model).read_part(article, part, meter),
    )
    log_failure(job, tried.failure)
    findings = tried.value or Findings(incomplete_parts=1)
    return await bench.database.write(lens_requests.add_part, request, findings)


async def _conclude(bench: Workbench, job: Job, request: LensRequest) -> LensRequest | None:
    tried = await bench.models.attempt(
        job.community,
        Priority.REWRITING,
        lambda chosen, meter: Lens(chosen.model).conclude(request.article, request.findings, meter),
    )
    log_failure(job, tried.failure)
    return await bench.database.write(lens_requests.finish, request, tried.value)


async def _show(bench: Workbench, request: LensRequest) -> None:
    """When the reply is out of reach, its button and `/polquad lens` still have the map."""
    if request.reply_token and request.reply_expires_at:
        token = ReplyToken(request.reply_token, request.reply_expires_at)
        with suppress(RefusedError):
            await bench.platform.update_reply(token, lens_card(request))
    await bench.database.write(lens_requests.drop_token, request)


def _unfinished(session: Session, community: Community) -> Iterable[Job]:
    requests = lens_requests.outstanding(session, community, JOBS_PER_SWEEP)
    return [job for request in requests for job in due_for(request)]


TASKS = (Task(LENS, _perform, _unfinished),)
