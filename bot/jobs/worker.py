"""What each job does, and which jobs follow it."""

import logging
from collections.abc import Mapping
from contextlib import suppress

from bot.delivery.cards import deliver_card
from bot.delivery.replies import PrivateReply
from bot.jobs.job import Job, Scheduler, Stage, due_for
from bot.pipeline.answering import answer_request
from bot.pipeline.attempt import ModelWork
from bot.pipeline.rewriting import rewrite_case
from bot.pipeline.scoring import score_post
from bot.wiring import Toolkit
from core.errors import PlatformError, ProviderError
from core.message import MessageRef
from core.platform import Platform
from storage import cases, pending, requests
from storage.tables import PendingPost, RequestState

log = logging.getLogger(__name__)


class Worker:
    def __init__(
        self, toolkit: Toolkit, platforms: Mapping[str, Platform], scheduler: Scheduler
    ) -> None:
        self._settings = toolkit.settings
        self._database = toolkit.database
        self._work = ModelWork(toolkit, waits_for_provider=True)
        self._platforms = platforms
        self._scheduler = scheduler

    async def perform(self, job: Job) -> None:
        stages = {
            Stage.INTERACTIVE: self._answer,
            Stage.SCORING: self._score,
            Stage.REWRITING: self._rewrite,
            Stage.DELIVERY: self._deliver,
        }
        try:
            await stages[job.stage](job, self._platforms[job.community.platform])
        except (ProviderError, PlatformError) as error:
            log.warning("Job %s waits for a later sweep. %s", job.key, error)

    async def _score(self, job: Job, platform: Platform) -> None:
        post = await self._database.read(pending.get, job.community, job.row_id)
        if post is None or post.failure:
            return
        scored = await score_post(
            self._work,
            post,
            threshold=self._settings.threshold,
            reply_to=await _replied_text(platform, post),
        )
        _log_failure(job, scored.failure)
        if scored.case:
            await self._scheduler.enqueue(due_for(scored.case))

    async def _rewrite(self, job: Job, _: Platform) -> None:
        case = await self._database.read(cases.get, job.community, job.row_id)
        if case and case.rewrite_attempt == job.attempt:
            case = await rewrite_case(self._work, case)
            _log_failure(job, case.rewrite_failure)
            await self._scheduler.enqueue(due_for(case))

    async def _deliver(self, job: Job, platform: Platform) -> None:
        await deliver_card(self._database, platform, job.community, job.row_id)

    async def _answer(self, job: Job, platform: Platform) -> None:
        request = await self._database.read(requests.get, job.community, job.row_id)
        if request is None:
            return
        reply = PrivateReply(self._database, platform, request)
        if not request.is_finished:
            try:
                _log_failure(job, await answer_request(self._work, request, reply.show_progress))
            except ProviderError:
                if request.state is RequestState.WAITING:
                    await self._database.write(
                        requests.set_state, job.community, request.id, RequestState.DELAYED
                    )
                    await reply.show_delay()
                raise
        await reply.show_answer()


async def _replied_text(platform: Platform, post: PendingPost) -> str | None:
    if post.reply_to_id:
        # Context helps the score, but the lack of it must not hold up a flag.
        with suppress(PlatformError):
            ref = MessageRef(post.community, post.channel_id, post.reply_to_id)
            if answered := await platform.fetch(ref):
                return answered.text
    return None


def _log_failure(job: Job, failure: str | None) -> None:
    if failure:
        log.warning("Job %s failed. %s", job.key, failure)
