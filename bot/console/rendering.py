"""The templates, and what they may call. Everything that they are given is escaped."""

from datetime import datetime
from functools import cache
from zoneinfo import ZoneInfo

from aiohttp import web
from jinja2 import ChoiceLoader, Environment, PackageLoader

from bot import wording as shared
from bot.chat.cases import DISMISSALS, SUGGESTION_FATES, tags_of
from bot.features.incidents import wording as incident_wording
from bot.features.report.page import environment as report_environment
from bot.features.review import cards as review
from bot.features.review import controls, history
from bot.features.review import wording as review_wording
from core.chat.card import Quote
from core.clock import now
from core.scoring import reasons
from core.text.comparison import difference
from core.text.mentions import readable


def page(template: str, status: int = 200, **values: object) -> web.Response:
    text = _environment().get_template(template).render(**values)
    # Half an emoji in a member's text has no form in UTF-8.
    body = text.encode(errors="replace")
    return web.Response(body=body, status=status, content_type="text/html", charset="utf-8")


def message(status: int, title: str, advice: str) -> web.Response:
    return page("message.html", status, title=title, advice=advice)


@cache
def stylesheet() -> str:
    return _environment().get_template("console.css").render()


@cache
def _environment() -> Environment:
    loaders = [PackageLoader("bot.console"), PackageLoader("bot.features.report")]
    made = report_environment().overlay(loader=ChoiceLoader(loaders))
    made.filters = made.filters | {"when": _when, "kind": lambda value: type(value).__name__}
    made.globals = made.globals | {
        "shared": shared,
        "reasons": reasons,
        "review": review,
        "controls": controls,
        "histories": history,
        "review_wording": review_wording,
        "incident_wording": incident_wording,
        "DISMISSALS": DISMISSALS,
        "SUGGESTION_FATES": SUGGESTION_FATES,
        "tags_of": tags_of,
        "difference": difference,
        "readable": readable,
        "Quote": Quote,
    }
    return made


def _when(moment: datetime, zone: ZoneInfo) -> str:
    local = moment.astimezone(zone)
    year = f" {local.year}" * (local.year != now().astimezone(zone).year)
    return f"{local:%a} {local.day} {local:%b}{year}, {local:%H:%M}"
