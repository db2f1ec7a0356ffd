"""The jobs on a post's way to its card, and which jobs follow each."""

from collections.abc import Callable, Iterable

from sqlmodel import Session

from bot.delivery.authors import deliver_to_author
from bot.delivery.cards import deliver_card
from bot.jobs.job import (
    AUTHOR_DELIVERY,
    EXPLAINING,
    REPORT_SCORING,
    Job,
    Stage,
    author_delivery,
    delivery,
    due_for,
    explaining,
    report_scoring,
    rewriting,
    scoring,
)
from bot.jobs.task import JOBS_PER_SWEEP, Task, Workbench, log_failure
from bot.pipeline.explaining import explain_case
from bot.pipeline.replies import replied_to
from bot.pipeline.rewriting import rewrite_case
from bot.pipeline.scoring import score_post, score_report
from core.message import Community
from storage import cards, cases, communities, explanations, notices, pending, suggestions
from storage.tables import PendingPost
from storage.tables.limits import Topic

_Finder = Callable[[Session, Community], Iterable[Job]]


async def _score(bench: Workbench, job: Job) -> None:
    post = await bench.database.read(pending.get, job.community, job.row_id)
    if post is None or post.failure:
        return
    policy = await bench.database.read(communities.policy_for, job.community, post.home_channel_id)
    if answered := await replied_to(bench.platform, post.ref, post.reply_to_id):
        await bench.database.write(_note_quoted_author, post, answered.author.id)
    scored = await score_post(
        bench.models,
        post,
        threshold=policy.threshold,
        reply_to=answered.text if answered else None,
        is_live=True,
    )
    log_failure(job, scored.failure)
    if scored.case:
        await bench.scheduler.enqueue(due_for(scored.case))


def _note_quoted_author(session: Session, post: PendingPost, author_id: str) -> None:
    """Done before the model is asked, so that an erasure meanwhile finds the quote."""
    if current := pending.get(session, post.community, post.id):
        current.reply_to_author_id = author_id


def _unscored(session: Session, community: Community) -> Iterable[Job]:
    return map(scoring, pending.unscored(session, community, JOBS_PER_SWEEP))


async def _score_report(bench: Workbench, job: Job) -> None:
    if case := await bench.database.read(cases.get, job.community, job.row_id):
        case = await score_report(bench.models, case)
        log_failure(job, case.rewrite_failure)
        await bench.scheduler.enqueue(due_for(case))


def _unscored_reports(session: Session, community: Community) -> Iterable[Job]:
    return map(report_scoring, cases.needing_score(session, community, JOBS_PER_SWEEP))


async def _rewrite(bench: Workbench, job: Job) -> None:
    case = await bench.database.read(cases.get, job.community, job.row_id)
    if case and case.rewrite_attempt == job.attempt:
        case = await rewrite_case(bench.models, case)
        log_failure(job, case.rewrite_failure)
        await bench.scheduler.enqueue(due_for(case))


def _unwritten(*, are_requested: bool) -> _Finder:
    def find(session: Session, community: Community) -> Iterable[Job]:
        waiting = cases.needing_rewrite(session, community, JOBS_PER_SWEEP, are_requested)
        return map(rewriting, waiting)

    return find


async def _explain(bench: Workbench, job: Job) -> None:
    case = await bench.database.read(cases.get, job.community, job.row_id)
    if case and case.revision == job.revision:
        case, failure = await explain_case(bench.models, case)
        log_failure(job, failure)
        await bench.scheduler.enqueue(due_for(case))


def _unexplained(session: Session, community: Community) -> Iterable[Job]:
    return map(explaining, explanations.needed(session, community, JOBS_PER_SWEEP))


async def _deliver(bench: Workbench, job: Job) -> None:
    await deliver_card(bench.database, bench.platform, job.community, job.row_id)


def _outdated(session: Session, community: Community) -> Iterable[Job]:
    return map(delivery, cards.outdated(session, community, JOBS_PER_SWEEP))


async def _deliver_to_author(bench: Workbench, job: Job) -> None:
    if case := await deliver_to_author(bench.database, bench.platform, job.community, job.row_id):
        await bench.scheduler.enqueue(due_for(case))


def _owing_authors(session: Session, community: Community) -> Iterable[Job]:
    return map(author_delivery, suggestions.owing_authors(session, community, JOBS_PER_SWEEP))


def _within_budget(unfinished: _Finder) -> _Finder:
    """A capped community's rows are left alone, so that they take no place in the queues."""

    def find(session: Session, community: Community) -> Iterable[Job]:
        is_capped = notices.is_open(session, community, Topic.BUDGET)
        return () if is_capped else unfinished(session, community)

    return find


TASKS = (
    Task(Stage.DELIVERY, _deliver, _outdated),
    Task(AUTHOR_DELIVERY, _deliver_to_author, _owing_authors),
    Task(REPORT_SCORING, _score_report, _within_budget(_unscored_reports)),
    Task(Stage.SCORING, _score, _within_budget(_unscored)),
    # These share a queue, which is filled in this order.
    Task(Stage.REWRITING, _rewrite, _within_budget(_unwritten(are_requested=True))),
    Task(EXPLAINING, _explain, _within_budget(_unexplained)),
    Task(Stage.REWRITING, _rewrite, _within_budget(_unwritten(are_requested=False))),
)
