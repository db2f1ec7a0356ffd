"""Incidents: a list of them, and each as a timeline."""

from aiohttp import web
from sqlmodel import Session

from bot import wording as shared
from bot.chat.context import NotAllowedError, checked_text, chosen_number
from bot.chat.names import names_in
from bot.chat.routes import row_id
from bot.console.visit import Outcome, Route, Visit
from bot.features.incidents import actions
from bot.features.incidents.cards import calming_so_far, offered_calming, title
from bot.features.incidents.reading import Timeline, who_is_attacked, with_calm_posts
from storage.cases import cards, incidents
from storage.reporting.backlog import latest_change
from storage.tables import Case, Digest, ReviewStatus

PAGE_SIZE = 15


async def show_all(visit: Visit) -> web.Response:
    number = min(row_id(visit.request.query.get("page", "")) or 1, 10**6)

    def read(session: Session) -> list[tuple[Digest, list[Case]]]:
        skip = (number - 1) * PAGE_SIZE
        found = incidents.latest(session, visit.community, PAGE_SIZE + 1, skip=skip)
        return [(each, cards.in_digest(session, visit.community, each.id)) for each in found]

    found = await visit.database.read(read)
    return visit.render(
        "incidents.html",
        incidents=found[:PAGE_SIZE],
        has_more=len(found) > PAGE_SIZE,
        page=number,
        title_of=title,
        channels=await visit.channel_names(each.channel_id or "" for each, _ in found),
    )


async def show_one(visit: Visit, problem: str | None = None) -> web.Response:
    read, community, platform = visit.database.read, visit.community, visit.moderator.platform
    incident = await read(actions.find_incident, community, visit.request.match_info["id"])
    cases = await read(cards.in_digest, community, incident.id)
    # The page refreshes itself, and would read the channel again each time.
    is_calm_shown = bool(visit.request.query.get("calm")) and "X-Live" not in visit.request.headers
    timeline = await with_calm_posts(visit.moderator, cases) if is_calm_shown else Timeline(cases)
    said = " ".join(post.text or "" for post in timeline.posts)
    events = [
        *((post.sent_at, post) for post in timeline.posts),
        *((it.at, it) for it in incident.actions or ()),
    ]
    return visit.render(
        "incident.html",
        problem=problem,
        incident=incident,
        title=title(incident, cases),
        cases=cases,
        events=sorted(events, key=lambda event: event[0]),
        attacked=await who_is_attacked(visit.database, platform, cases),
        is_calm_shown=is_calm_shown,
        gaps=timeline.gaps,
        mentions=await names_in(platform, community, said) if platform else {},
        so_far=list(calming_so_far(incident)),
        offered=offered_calming(incident, cases, visit.policy, platform.powers) if platform else (),
        channels=await visit.channel_names([incident.channel_id or ""]),
        stamp=visit.database.digest(await read(latest_change, community, 0)),
        slow_seconds=actions.SLOW_SECONDS,
        slow_minutes=actions.SLOW_MINUTES,
    )


async def act(visit: Visit) -> web.Response:
    subject = visit.request.match_info["id"]
    try:
        outcome = await _do(visit, subject)
    except NotAllowedError as refusal:
        return await show_one(visit, str(refusal))
    return visit.redirect(visit.url(f"incidents/{subject}"), Outcome(outcome))


async def _do(visit: Visit, subject: str) -> str:
    moderator, seen = visit.moderator, f"{subject}.{visit.typed('last')}"
    match visit.typed("do"):
        case "confirm":
            return await actions.decide_all(moderator, seen, ReviewStatus.CONFIRMED)
        case "dismiss":
            return await actions.decide_all(moderator, seen, ReviewStatus.DISMISSED)
        case "cool-down":
            return await actions.cool_down(moderator, subject, checked_text(visit.typed("notice")))
        case "slow-mode":
            seconds = chosen_number(visit.form, "seconds", actions.SLOW_SECONDS)
            minutes = chosen_number(visit.form, "minutes", actions.SLOW_MINUTES)
            return await actions.slow_down(moderator, subject, seconds, minutes)
        case "suggest-all" if moderator.platform:
            return await actions.suggest_to_all(moderator, subject)
    raise NotAllowedError(shared.UNKNOWN_CONTROL)


ROUTES: tuple[Route, ...] = (
    ("GET", "incidents", show_all),
    ("GET", "incidents/{id:[0-9]+}", show_one),
    ("POST", "incidents/{id:[0-9]+}", act),
)
