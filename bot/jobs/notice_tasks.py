"""Tells moderators of incidents, and finds out when one is over."""

import asyncio
import logging
from collections.abc import Collection, Iterable
from contextlib import suppress

from sqlmodel import Session

from bot.chat.notices import notice_card
from bot.delivery.cards import WAIT_AFTER_REFUSAL
from bot.jobs import case_tasks
from bot.jobs.job import Job, Scheduler, Stage
from bot.jobs.task import Task, Workbench
from bot.wiring import Toolkit
from core.errors import BudgetError, GoneError, RefusedError
from core.message import Community, MessageRef
from storage import communities, notices
from storage.columns import now
from storage.database import StorageError
from storage.tables.limits import Notice, Topic

log = logging.getLogger(__name__)

_DELIVERY = "notice"
_REVIEW = "notice_review"


class Announcer:
    """Any process may announce an incident any number of times. The table makes it one notice."""

    def __init__(self, toolkit: Toolkit, platforms: Collection[str], scheduler: Scheduler) -> None:
        self._toolkit = toolkit
        self._platforms = platforms
        self._scheduler = scheduler
        self._in_order = asyncio.Lock()
        self._logged: dict[Community, object] = {}

    async def tell_of_models(self) -> None:
        database = self._toolkit.database
        try:
            async with self._in_order:
                if trouble := self._toolkit.models.trouble:
                    told = await database.write(notices.announce_to_all, Topic.PROVIDER, trouble)
                else:
                    told = await database.write(notices.end, Topic.PROVIDER)
        except StorageError as error:
            log.warning("Moderators could not be told how the model is. %s", error)
            return
        await self._deliver(told)

    async def tell_of_budget(self, community: Community, error: BudgetError) -> None:
        if self._logged.get(community) != error.until:
            self._logged[community] = error.until
            log.warning("Work for %s:%s pauses. %s", community.platform, community.id, error)
        notice = await self._toolkit.database.write(
            notices.announce, community, Topic.BUDGET, str(error), until=error.until
        )
        await self._deliver([notice] if notice else [])

    async def _deliver(self, told: Iterable[Notice]) -> None:
        await self._scheduler.enqueue(
            _delivery(notice)
            for notice in told
            if notice.platform in self._platforms and notice.version > notice.shown_version
        )


def _delivery(notice: Notice) -> Job:
    return Job(Stage.DELIVERY, notice.community, notice.id, 0, notice.version, _DELIVERY)


async def _deliver(bench: Workbench, job: Job) -> None:
    notice = await bench.database.read(notices.get, job.community, job.row_id)
    if notice is None or notice.version <= notice.shown_version:
        return
    if notice.card_retry_at and notice.card_retry_at > now():
        return
    try:
        await _show(bench, notice)
    except RefusedError:
        later = now() + WAIT_AFTER_REFUSAL
        await bench.database.write(notices.record_delivery, notice, card_retry_at=later)
        raise
    await bench.database.write(
        notices.record_delivery, notice, shown_version=notice.version, card_retry_at=None
    )


async def _show(bench: Workbench, notice: Notice) -> None:
    """One card for the whole incident. Changes to it make no sound."""
    database, platform, community = bench.database, bench.platform, notice.community
    key = f"notice-{notice.id}-{int(notice.opened_at.timestamp())}"
    channel_id, card_id = notice.card_channel_id, notice.card_id
    if channel_id and card_id is None:
        # An earlier send may have arrived.
        with suppress(RefusedError):
            card_id = await platform.find(community, channel_id, key=key)
    if channel_id and card_id:
        with suppress(GoneError):
            await platform.update(MessageRef(community, channel_id, card_id), notice_card(notice))
    elif channel_id := await database.read(communities.review_channel, community):
        await database.write(notices.record_delivery, notice, card_channel_id=channel_id)
        card_id = await platform.send(community, channel_id, notice_card(notice), key=key)
    if card_id != notice.card_id:
        await database.write(notices.record_delivery, notice, card_id=card_id)


def _outdated(session: Session, community: Community) -> Iterable[Job]:
    return map(_delivery, notices.outdated(session, community))


async def _review(bench: Workbench, job: Job) -> None:
    """The incident may have ended with the process that announced it, or with new settings."""
    models, community = bench.models.toolkit.models, job.community
    topics = {notice.topic for notice in await bench.database.read(notices.current, community)}
    if Topic.PROVIDER in topics and (breaker := models.main.model.breaker):
        breaker.verify()
    if Topic.BUDGET in topics:
        await models.budget.check(community, costs_money=models.current.model.costs_money)
        await bench.scheduler.enqueue(await bench.database.write(_lift_budget, community))


def _lift_budget(session: Session, community: Community) -> list[Job]:
    ended = notices.end(session, Topic.BUDGET, community)
    waiting = (job for task in case_tasks.TASKS for job in task.unfinished(session, community))
    return [*map(_delivery, ended), *waiting]


def _under_review(session: Session, community: Community) -> list[Job]:
    topics = {notice.topic for notice in notices.current(session, community)}
    is_due = not topics.isdisjoint((Topic.PROVIDER, Topic.BUDGET))
    return [Job(Stage.DELIVERY, community, 0, task=_REVIEW)] if is_due else []


TASKS = (Task(_DELIVERY, _deliver, _outdated), Task(_REVIEW, _review, _under_review))
