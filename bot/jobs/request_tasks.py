"""The job behind a member's request: its answer, and later its posting and its explanation."""

from collections.abc import Iterable

from sqlmodel import Session

from bot.delivery.replies import PrivateReply
from bot.jobs.job import Job, Stage, answering
from bot.jobs.task import JOBS_PER_SWEEP, Task, Workbench, log_failure
from bot.pipeline.answering import answer_request
from bot.pipeline.explaining import explain_request
from bot.pipeline.posting import post_request
from core.errors import BudgetError, ProviderError
from core.message import Community
from storage import requests
from storage.tables import RequestState


async def _answer(bench: Workbench, job: Job) -> None:
    request = await bench.database.read(requests.get, job.community, job.row_id)
    if request is None:
        return
    reply = PrivateReply(bench.database, bench.platform, request)
    if not request.is_finished:
        try:
            log_failure(job, await answer_request(bench.models, request, reply.show_progress))
        except ProviderError:
            if request.state is RequestState.WAITING:
                await bench.database.write(
                    requests.set_state, job.community, request.id, RequestState.DELAYED
                )
                await reply.show_delay()
            raise
        except BudgetError:
            # An answer that came after midnight would be of no use.
            await bench.database.write(
                requests.set_state, job.community, request.id, RequestState.OVER_BUDGET
            )
            await reply.show_answer()
            raise
    await post_request(bench.models, bench.platform, request)
    log_failure(job, await explain_request(bench.models, request))
    await reply.show_answer()


def _unanswered(session: Session, community: Community) -> Iterable[Job]:
    return map(answering, requests.outstanding(session, community, JOBS_PER_SWEEP))


TASKS = (Task(Stage.INTERACTIVE, _answer, _unanswered),)
