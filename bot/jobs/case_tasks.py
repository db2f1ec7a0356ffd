"""The jobs on a post's way to its card, and which jobs follow each."""

from collections.abc import Iterable
from contextlib import suppress

from sqlmodel import Session

from bot.delivery.cards import deliver_card
from bot.jobs.job import Job, Stage, delivery, due_for, rewriting, scoring
from bot.jobs.task import JOBS_PER_SWEEP, Task, Workbench, log_failure
from bot.pipeline.rewriting import rewrite_case
from bot.pipeline.scoring import score_post
from core.errors import PlatformError
from core.message import Community, MessageRef
from core.platform import Platform
from storage import cards, cases, communities, pending
from storage.tables import PendingPost


async def _score(bench: Workbench, job: Job) -> None:
    post = await bench.database.read(pending.get, job.community, job.row_id)
    if post is None or post.failure:
        return
    policy = await bench.database.read(communities.policy_for, job.community, post.home_channel_id)
    scored = await score_post(
        bench.models,
        post,
        threshold=policy.threshold,
        reply_to=await _replied_text(bench.platform, post),
    )
    log_failure(job, scored.failure)
    if scored.case:
        await bench.scheduler.enqueue(due_for(scored.case))


async def _replied_text(platform: Platform, post: PendingPost) -> str | None:
    if post.reply_to_id:
        # Context helps the score, but the lack of it must not hold up a flag.
        with suppress(PlatformError):
            ref = MessageRef(post.community, post.channel_id, post.reply_to_id)
            if answered := await platform.fetch(ref):
                return answered.text
    return None


def _unscored(session: Session, community: Community) -> Iterable[Job]:
    return map(scoring, pending.unscored(session, community, JOBS_PER_SWEEP))


async def _rewrite(bench: Workbench, job: Job) -> None:
    case = await bench.database.read(cases.get, job.community, job.row_id)
    if case and case.rewrite_attempt == job.attempt:
        case = await rewrite_case(bench.models, case)
        log_failure(job, case.rewrite_failure)
        await bench.scheduler.enqueue(due_for(case))


def _unwritten(session: Session, community: Community) -> Iterable[Job]:
    return map(rewriting, cases.needing_rewrite(session, community, JOBS_PER_SWEEP))


async def _deliver(bench: Workbench, job: Job) -> None:
    await deliver_card(bench.database, bench.platform, job.community, job.row_id)


def _outdated(session: Session, community: Community) -> Iterable[Job]:
    return map(delivery, cards.outdated(session, community, JOBS_PER_SWEEP))


TASKS = (
    Task(Stage.DELIVERY, _deliver, _outdated),
    Task(Stage.SCORING, _score, _unscored),
    Task(Stage.REWRITING, _rewrite, _unwritten),
)
