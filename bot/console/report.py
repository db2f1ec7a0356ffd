"""The report for any days. Its bars lead to their cases."""

import asyncio
from datetime import date, timedelta

from aiohttp import web

from bot.console.queue import day_in
from bot.console.visit import Route, Visit
from bot.features.report.figures import WEEK, Period, Timespan, period_at, week_from
from bot.features.report.gather import gather
from bot.features.report.page import render_page
from core.clock import now

_LONGEST = timedelta(days=5 * 366)


async def show(visit: Visit) -> web.Response:
    period, problem = _period(visit)
    report = await gather(visit.database, visit.community, period)

    def cases_url(status: str = "any", week: date | None = None) -> str:
        # A week's bar counts nothing after the report's last day.
        days = (week, min(week_from(week).last, period.last)) if week else report.days
        between = {"from": days[0], "to": days[1]} if days else {}
        return visit.url("queue", status=status, kind="flags" if week else None, **between)

    return visit.render(
        "report.html",
        problem=problem,
        report=report,
        reports=[report],
        part=1,
        cases_url=cases_url,
        asked={name: visit.asked(name) for name in ("span", "from", "to")},
        week=WEEK,
        week_from=week_from,
    )


async def download(visit: Visit) -> web.Response:
    period, _ = _period(visit)
    report = await gather(visit.database, visit.community, period)
    return web.Response(
        text=await asyncio.to_thread(render_page, [report], period.span),
        content_type="text/html",
        headers={"Content-Disposition": f'attachment; filename="{period.file_stem}.html"'},
    )


def _period(visit: Visit) -> tuple[Period, str | None]:
    """A scanned file's days are long past, so it starts on all of them."""
    query = visit.request.query
    span = Timespan.WEEK_SO_FAR if visit.community.is_in_chat else Timespan.EVERYTHING
    span = next((it for it in Timespan if it == query.get("span") and it != Timespan.RANGE), span)
    usual = period_at(span, now(), visit.policy)
    if not (query.get("from") or query.get("to")):
        return usual, None
    first, last = day_in(query, "from"), day_in(query, "to")
    if not (first and last and timedelta() <= last - first <= _LONGEST):
        return usual, "Give a first and a last day, in that order, and five years apart at most."
    is_a_week = first.weekday() == 0 and last == week_from(first).last
    return week_from(first) if is_a_week else Period(Timespan.RANGE, first, last), None


ROUTES: tuple[Route, ...] = (("GET", "report", show), ("GET", "report/download", download))
