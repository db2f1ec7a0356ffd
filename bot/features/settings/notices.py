"""Tells moderators of an outage, a spent budget or lost work, and finds out when it is over."""

from bot.chat.delivery import show_version
from bot.jobs.tasks import JobContext, Stage, Task
from core.chat.card import Card, paragraph
from storage.communities import notices
from storage.tables import Notice, Topic

TITLES = {
    Topic.PROVIDER: "The model is not answering",
    Topic.BUDGET: "The daily budget is spent",
    Topic.SHEDDING: "Posts went unchecked",
    Topic.UNANSWERED: "Requests went unanswered",
}
ENDED_TITLES = {
    Topic.PROVIDER: "The model is answering again",
    Topic.BUDGET: "The daily budget allows work again",
}
ENDED = "Work has resumed, and what was waiting is being done."
FOOTER = "One card covers the whole episode. /polquad status says how things stand now."
_TEXTS = {
    Topic.PROVIDER: "{detail}",
    Topic.BUDGET: (
        "{detail} Until then posts are kept but not scored or rewritten, and /neutralize is off."
    ),
    Topic.SHEDDING: (
        "Posts shed so far: {losses:,}. They found the backlog full, or expired while waiting. "
        "They will not be scored, so flags may be missing."
    ),
    Topic.UNANSWERED: "/neutralize requests that expired while waiting for the model: {losses:,}.",
}


def notice_text(notice: Notice) -> str:
    return _TEXTS[notice.topic].format(detail=notice.detail, losses=notice.losses)


def notice_card(notice: Notice) -> Card:
    if not notice.is_open and notice.topic in ENDED_TITLES:
        return Card(ENDED_TITLES[notice.topic], (paragraph(ENDED),))
    return Card(TITLES[notice.topic], (paragraph(notice_text(notice)),), FOOTER)


async def _show(context: JobContext, notice: Notice) -> None:
    """One card for as long as the trouble lasts. Changes to it make no sound."""
    await show_version(context.database, context.platform, notice, notice_card(notice))


async def _check_whether_over(context: JobContext, notice: Notice) -> None:
    """The trouble may have ended with the process that announced it, or with new settings."""
    models, community = context.work.runtime.models, notice.community
    if notice.topic is Topic.BUDGET:
        await models.budget.check(community, costs_money=models.current.model.costs_money)
        await context.database.write(notices.end, Topic.BUDGET, community)
        await context.scheduler.sweep([community])
    else:
        models.verify()


TASKS = (
    Task("notice", Stage.DELIVERY, Notice, lambda it: it.needs_card, _show, lambda it: it.version),
    Task("notice_check", Stage.DELIVERY, Notice, lambda it: it.stops_work, _check_whether_over),
)
