"""Tries another threshold on what is stored, and lets an admin change the settings."""

import re
from dataclasses import replace
from datetime import timedelta

from aiohttp import web

from bot import wording as shared
from bot.chat.context import NotAllowedError
from bot.console.visit import Outcome, Route, Visit
from bot.features.settings import forms, wording
from bot.features.settings.fields import PRESETS, parse_threshold
from bot.features.settings.status import PREVIEW_DAYS
from core.chat.card import Answers, Picker
from core.chat.policy import Page
from core.clock import now
from storage.reporting.preview import changing_sides, preview

_CASES_LISTED = 20
_ID = re.compile(r"[A-Za-z0-9]{1,32}")


async def show(visit: Visit, refusal: NotAllowedError | None = None) -> web.Response:
    read, community, threshold = visit.database.read, visit.community, visit.policy.threshold
    try:
        threshold = parse_threshold(visit.request.query.get("threshold", str(threshold)))
    except NotAllowedError as error:
        refusal = error
    since = now() - timedelta(days=PREVIEW_DAYS)
    is_whole_page = visit.is_admin and "X-Live" not in visit.request.headers
    pages = {
        page: await forms.fields_of(visit.moderator, forms.names_on(page))
        for page in Page
        if is_whole_page
    }
    return visit.render(
        "tuning.html",
        problem=str(refusal) if refusal else None,
        bad_field=refusal.field if refusal else None,
        threshold=threshold,
        presets=PRESETS,
        scale=max(visit.site.runtime.calculator.scale, threshold),
        preview=await read(preview, community, threshold, since),
        changing=await read(changing_sides, community, threshold, since, limit=_CASES_LISTED),
        preview_days=PREVIEW_DAYS,
        pages=pages,
    )


async def save(visit: Visit) -> web.Response:
    try:
        if not visit.is_admin:
            raise NotAllowedError(shared.ADMINS_ONLY)
        page = next((each for each in Page if each == visit.typed("page")), None)
        names = forms.names_on(page) if page else ["threshold"]
        await forms.save(visit.moderator, names, await _answers(visit, names))
    except NotAllowedError as refusal:
        return await show(visit, refusal)
    return visit.redirect(visit.url("tuning"), Outcome(f"{wording.SAVED}."))


async def _answers(visit: Visit, names: list[str]) -> Answers:
    """A browser has no picker of members or groups, so their ids are typed."""
    values = dict(visit.form.values)
    for field in await forms.fields_of(visit.moderator, names):
        if isinstance(field, Picker):
            ids = values[field.name] = tuple(visit.typed(field.name).replace(",", " ").split())
            if not all(map(_ID.fullmatch, ids)):
                reason = "Give ids, with a space between them. /polquad settings has a picker."
                raise NotAllowedError(wording.NOT_SAVED.format(reason=reason), field.name)
    return replace(visit.form, values=values)


ROUTES: tuple[Route, ...] = (("GET", "tuning", show), ("POST", "tuning", save))
