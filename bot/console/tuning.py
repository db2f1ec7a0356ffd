"""Tries other settings on what is stored, and lets an admin change them."""

from aiohttp import web

from bot import wording as shared
from bot.chat.context import NotAllowedError
from bot.console.settings_form import settings_form
from bot.console.visit import Outcome, Route, Visit
from bot.features.settings import wording
from bot.features.settings.fields import PRESETS, parse_threshold, shown
from bot.features.settings.preview import PREVIEW_DAYS, preview_start
from core.chat.policy import SETTINGS
from core.scoring.sensitivity import SETTING_OF, choices_for, sensitivity_to
from storage import communities
from storage.reporting.preview import ReasonPreview, changing_sides, preview, preview_reasons

_CASES_LISTED = 20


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
    form = await settings_form(visit, channel_id) if visit.is_admin and not is_live else None
    changing = await read(changing_sides, community, threshold, since, limit=_CASES_LISTED)
    return visit.render(
        "tuning.html",
        problem=(form and form.conflict()) or (str(refusal) if refusal else None),
        bad_field=refusal.field if refusal else None,
        threshold=threshold,
        presets=PRESETS,
        scale=max(visit.site.runtime.calculator.scale, threshold),
        preview=await read(preview, community, threshold, since),
        changing=changing,
        mentions=await visit.mentions(*(case.text for case in changing)),
        preview_days=PREVIEW_DAYS,
        sensitivities=[] if is_live else await _sensitivities(visit),
        form=form,
        names=await form.names() if form else {},
        watched=watched,
        channel_id=channel_id,
        channels=await visit.channel_names(watched),
    )


async def _sensitivities(visit: Visit) -> list[tuple[str, str, ReasonPreview]]:
    """Each setting and other choice for it, where some case has its reason."""
    choices = [
        (reason, choice)
        for reason in SETTING_OF
        for choice in choices_for(reason)
        if choice is not sensitivity_to(reason, visit.policy)
    ]
    previews = await visit.database.read(preview_reasons, visit.community, choices, preview_start())
    return [
        (SETTINGS[SETTING_OF[reason]].label, shown(SETTING_OF[reason], choice, ""), found)
        for (reason, choice), found in zip(choices, previews, strict=True)
        if found.cases
    ]


async def save(visit: Visit) -> web.Response:
    try:
        if not visit.is_admin:
            raise NotAllowedError(shared.ADMINS_ONLY)
        channel_id = visit.request.query.get("channel")
        watched = await visit.database.read(communities.watched_channels, visit.community)
        if channel_id and channel_id not in watched:
            raise NotAllowedError(wording.NOT_SAVED.format(reason="That channel is not watched."))
        is_saved = await (await settings_form(visit, channel_id)).save()
    except NotAllowedError as refusal:
        return await show(visit, refusal)
    outcome = Outcome(f"{wording.SAVED}." if is_saved else wording.NOTHING_EDITED)
    return visit.redirect(visit.url("tuning", channel=channel_id), outcome)


ROUTES: tuple[Route, ...] = (("GET", "tuning", show), ("POST", "tuning", save))
