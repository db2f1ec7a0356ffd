"""Incidents: a list of them, and each as a timeline."""

from aiohttp import web
from sqlmodel import Session

from bot import wording as shared
from bot.chat.context import NotAllowedError, checked_text, chosen_number
from bot.chat.routes import row_id
from bot.console.visit import Outcome, Route, Visit, refused_on
from bot.features.incidents import actions
from bot.features.incidents.cards import calming_so_far, offered_calming, title
from bot.features.incidents.reading import Timeline, who_is_attacked, with_calm_posts
from storage.cases import cards, incidents
from storage.tables import ReviewStatus

PAGE_SIZE = 15


async def show_all(visit: Visit) -> web.Response:
    number = min(row_id(visit.asked("page")) or 1, 10**6)

    def read(session: Session) -> list[incidents.Summary]:
        skip = (number - 1) * PAGE_SIZE
        found = incidents.latest(session, visit.community, PAGE_SIZE + 1, skip=skip)
        return [incidents.summary(session, each) for each in found]

    found = await visit.database.read(read)
    return visit.render(
        "incidents.html",
        incidents=found[:PAGE_SIZE],
        has_more=len(found) > PAGE_SIZE,
        page=number,
        title_of=title,
        channels=await visit.channel_names(each.incident.channel_id or "" for each in found),
    )


async def show_one(visit: Visit, problem: str | None = None) -> web.Response:
    read, community, platform = visit.database.read, visit.community, visit.moderator.platform
    incident = await read(actions.find_incident, community, visit.request.match_info["id"])
    cases = await read(cards.in_digest, community, incident.id)
    # The page refreshes itself, and would read the channel again each time.
    is_calm_shown = bool(visit.asked("calm")) and "X-Live" not in visit.request.headers
    timeline = await with_calm_posts(visit.moderator, cases) if is_calm_shown else Timeline(cases)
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
        mentions=await visit.mentions(*(post.text for post in timeline.posts)),
        so_far=list(calming_so_far(incident)),
        offered=offered_calming(incident, cases, visit.policy, platform.powers) if platform else (),
        channels=await visit.channel_names([incident.channel_id or ""]),
        stamp=await visit.site.stamp(community, 0, visit.urgent_elsewhere),
        slow_seconds=actions.SLOW_SECONDS,
        slow_minutes=actions.SLOW_MINUTES,
    )


async def act(visit: Visit) -> web.Response:
    subject = visit.request.match_info["id"]
    return visit.redirect(visit.url(f"incidents/{subject}"), await _do(visit, subject))


async def _do(visit: Visit, subject: str) -> Outcome:
    moderator, seen = visit.moderator, f"{subject}.{visit.typed('last')}"
    match visit.typed("do"):
        case "confirm" | "dismiss" as verb:
            verdict = ReviewStatus.CONFIRMED if verb == "confirm" else ReviewStatus.DISMISSED
            done = await actions.decide_seen(moderator, seen, verdict)
            return Outcome(done.text, undo=done.receipt)
        case "cool-down":
            notice = checked_text(visit.typed("notice"))
            return Outcome(await actions.cool_down(moderator, subject, notice))
        case "slow-mode":
            seconds = chosen_number(visit.form, "seconds", actions.SLOW_SECONDS)
            minutes = chosen_number(visit.form, "minutes", actions.SLOW_MINUTES)
            return Outcome(await actions.slow_down(moderator, subject, seconds, minutes))
        case "suggest-all" if moderator.platform:
            return Outcome(await actions.suggest_to_all(moderator, subject))
    raise NotAllowedError(shared.UNKNOWN_CONTROL)


ROUTES: tuple[Route, ...] = (
    ("GET", "incidents", show_all),
    ("GET", "incidents/{id:[0-9]+}", show_one),
    ("POST", "incidents/{id:[0-9]+}", refused_on(show_one, act)),
)
