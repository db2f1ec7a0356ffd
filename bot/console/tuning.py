"""Tries other settings on what is stored, and lets an admin change them."""

import re
from dataclasses import replace

from aiohttp import web

from bot import wording as shared
from bot.chat.context import NotAllowedError
from bot.console.visit import Outcome, Route, Visit
from bot.features.settings import forms, wording
from bot.features.settings.fields import PRESETS, parse_threshold, shown
from bot.features.settings.preview import PREVIEW_DAYS, preview_start
from core.chat.card import Answers, Picker, Picks
from core.chat.policy import SETTINGS, Page
from core.scoring.sensitivity import SETTING_OF, choices_for, sensitivity_to
from storage import communities
from storage.reporting.preview import changing_sides, preview, preview_reason

_CASES_LISTED = 20
_ID = re.compile(r"[A-Za-z0-9]{1,32}")


async def show(visit: Visit, refusal: NotAllowedError | None = None) -> web.Response:
    read, community, threshold = visit.database.read, visit.community, visit.policy.threshold
    try:
        threshold = parse_threshold(visit.request.query.get("threshold", str(threshold)))
    except NotAllowedError as error:
        refusal = error
    since, is_live = preview_start(), "X-Live" in visit.request.headers
    watched = await read(communities.watched_channels, community)
    channel_id = visit.request.query.get("channel")
    channel_id = channel_id if channel_id in watched else None
    pages = {
        title: await forms.fields_of(visit.moderator, names, channel_id)
        for title, names in _forms(channel_id).items()
        if visit.is_admin and not is_live
    }
    sensitivities = [
        (
            SETTINGS[name].label,
            shown(name, choice, ""),
            await read(preview_reason, community, reason, choice, since),
        )
        for reason, name in SETTING_OF.items()
        for choice in choices_for(reason)
        if choice is not sensitivity_to(reason, visit.policy) and not is_live
    ]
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
        sensitivities=[row for row in sensitivities if row[-1].cases],
        pages=pages,
        watched=watched,
        channel_id=channel_id,
        channels=await visit.channel_names(watched),
    )


async def save(visit: Visit) -> web.Response:
    try:
        if not visit.is_admin:
            raise NotAllowedError(shared.ADMINS_ONLY)
        channel_id = visit.request.query.get("channel")
        watched = await visit.database.read(communities.watched_channels, visit.community)
        if channel_id and channel_id not in watched:
            raise NotAllowedError(wording.NOT_SAVED.format(reason="That channel is not watched."))
        names = _forms(channel_id).get(visit.typed("page"), ["threshold"])
        await forms.save(visit.moderator, names, await _answers(visit, names), channel_id)
    except NotAllowedError as refusal:
        return await show(visit, refusal)
    return visit.redirect(visit.url("tuning", channel=channel_id), Outcome(f"{wording.SAVED}."))


def _forms(channel_id: str | None) -> dict[str, list[str]]:
    """The settings on each form, by its title."""
    if channel_id:
        return dict(forms.CHANNEL_FORMS.values())
    return {page.value: forms.names_on(page) for page in Page}


async def _answers(visit: Visit, names: list[str]) -> Answers:
    """A browser has no picker of members or groups, so their ids are typed."""
    values = dict(visit.form.values)
    for field in await forms.fields_of(visit.moderator, names):
        if isinstance(field, Picker):
            ids = values[field.name] = tuple(visit.typed(field.name).replace(",", " ").split())
            if not all(map(_ID.fullmatch, ids)):
                reason = "Give ids, with a space between them. /polquad settings has a picker."
                raise NotAllowedError(wording.NOT_SAVED.format(reason=reason), field.name)
            if field.picks is Picks.CHANNELS and set(ids) - set(await visit.channel_names(ids)):
                reason = "Give the id of a channel that the bot can see."
                raise NotAllowedError(wording.NOT_SAVED.format(reason=reason), field.name)
    return replace(visit.form, values=values)


ROUTES: tuple[Route, ...] = (("GET", "tuning", show), ("POST", "tuning", save))
