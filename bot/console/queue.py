"""The queue: a list of cases beside the one in hand, and the decisions on them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime, time, timedelta
from zoneinfo import ZoneInfo

from aiohttp import web
from sqlmodel import Session

from bot import wording as shared
from bot.chat.cases import chosen_reason
from bot.chat.context import NotAllowedError, checked_text, chosen_number
from bot.chat.moderating import decide_many
from bot.chat.names import authors, describe, names_in
from bot.chat.routes import row_id
from bot.console.visit import Outcome, Route, Visit
from bot.features.flagging.rewriting import rewrite_case
from bot.features.incidents import wording as incident_wording
from bot.features.review import actions, sanctions, wording
from bot.features.review.background import author_now, conversation, facts_about
from bot.jobs.attempts import ModelWork
from core.chat.card import Quote
from core.chat.message import Community
from storage import cases
from storage.cases import KINDS, CaseFilter, changes, incidents
from storage.cases.history import history_beside
from storage.columns import storable
from storage.reporting.backlog import latest_change
from storage.tables import Case, ReviewStatus

PAGE_SIZE = 25
# Stored words may be encrypted, so a search has to read them.
CASES_SEARCHED = 2000
COUNTED_UP_TO = 1000
WAITING = "waiting"
STATUSES = (WAITING, "any", "confirmed", "dismissed", "lapsed", "recorded")
_FILTERS = ("status", "kind", "channel", "q", "from", "to", "page")
_VERDICTS = {"confirm": ReviewStatus.CONFIRMED, "dismiss": ReviewStatus.DISMISSED}


@dataclass(frozen=True)
class Listing:
    cases: list[Case]
    has_more: bool
    waiting: int
    # The search did not reach the end.
    is_partial: bool


def day_in(query: Mapping[str, str], name: str) -> date | None:
    try:
        day = date.fromisoformat(query.get(name, ""))
    except ValueError:
        return None
    return day if 1970 < day.year < 3000 else None


async def show(visit: Visit, problem: str | None = None) -> web.Response:
    database, community, platform = visit.database, visit.community, visit.moderator.platform
    filters = _filters(visit)
    names = await authors(database, platform, community) if filters["q"] else {}
    listing = await database.read(_list, community, filters, visit.zone, names)
    case = listing.cases[0] if listing.cases else None
    if asked_for := row_id(visit.request.query.get("case", "")):
        case = await database.read(cases.get, community, asked_for)
        problem = problem or (None if case else shared.NO_CASE)
    mentions, author, around = {}, None, []
    if case and case.text and platform:
        await describe(database, platform, case)
        author = await author_now(platform, case)
        if visit.request.query.get("context"):
            try:
                around = await conversation(visit.moderator, case)
            except NotAllowedError as refusal:
                problem = problem or str(refusal)
        quoted = (case.text, case.reply_to_text or "", *(line.text for line in around))
        mentions = await names_in(platform, community, " ".join(quoted))
    shown = [*listing.cases, *filter(None, [case])]
    stamp = await database.read(latest_change, community, case.id if case else 0)
    return visit.render(
        "queue.html",
        problem=problem,
        filters=filters,
        listing=listing,
        case=case,
        post=Quote("", case.text, case.causes) if case and case.text else None,
        incident=await database.read(incidents.find, community, (case and case.digest_id) or 0),
        following=_after(case, listing.cases),
        history=await database.read(history_beside, case, visit.policy) if case else None,
        author_facts=list(facts_about(author)),
        around=around,
        mentions=mentions,
        channels=await visit.channel_names(each.channel_id for each in shown),
        stamp=database.digest(stamp),
        page=_page_number(filters),
        statuses=STATUSES,
        kinds=list(KINDS),
        timeouts=sanctions.TIMEOUT_MINUTES,
        counted_up_to=COUNTED_UP_TO,
        searched=CASES_SEARCHED,
    )


async def act(visit: Visit) -> web.Response:
    """A decision lands on the next case, and anything else stays on this one."""
    subject = str(row_id(visit.request.query.get("case", "")))
    try:
        outcome, moves_on = await _do(visit, subject)
    except NotAllowedError as refusal:
        return await show(visit, str(refusal))
    landing = row_id(subject)
    if moves_on:
        landing = row_id(visit.typed("following"))
        following = await visit.database.read(cases.get, visit.community, landing or 0)
        landing = following.id if following and following.is_queued else None
    return visit.redirect(visit.url("queue", **_filters(visit), case=landing), outcome)


async def _do(visit: Visit, subject: str) -> tuple[Outcome, bool]:
    moderator = visit.moderator
    match visit.typed("do"):
        case "confirm" | "dismiss" as verb:
            has_reason = verb == "dismiss" and visit.typed("reason")
            reason = chosen_reason(visit.form) if has_reason else None
            case, outcome = await actions.decide(moderator, subject, _VERDICTS[verb], reason)
            return Outcome(outcome, undo=(case.id,)), True
        case "reopen":
            await actions.reopen(moderator, subject)
            return Outcome(wording.NOW_REOPENED.format(id=subject)), False
        case "allow":
            await actions.allow(moderator, subject)
            return Outcome(wording.NOW_ALLOWED.format(id=subject)), False
        case "rewrite":
            return await _rewrite(visit, subject), False
        case "note":
            note = checked_text(visit.typed("note"), actions.LONGEST_NOTE)
            await actions.add_note(moderator, subject, note)
            return Outcome("The note is added."), False
        case "delete":
            return Outcome(await sanctions.delete(moderator, subject)), True
        case "time_out":
            minutes = chosen_number(visit.form, "minutes", sanctions.TIMEOUT_MINUTES)
            return Outcome(await sanctions.time_out(moderator, subject, minutes)), True
        case "warn" | "ban" as verb:
            impose = sanctions.warn if verb == "warn" else sanctions.ban
            words = checked_text(visit.typed("warning"))
            return Outcome(await impose(moderator, subject, words)), True
        case "lift":
            return Outcome(await sanctions.lift(moderator, subject)), False
    raise NotAllowedError(shared.UNKNOWN_CONTROL)


async def _rewrite(visit: Visit, subject: str) -> Outcome:
    """No bot will ever come for a scanned file's case, so that one is rewritten here."""
    if visit.community.is_in_chat:
        await actions.rewrite_again(visit.moderator, subject)
        return Outcome(wording.NOW_REWRITING.format(id=subject))
    case = await visit.database.write(
        changes.request_rewrite, visit.community, row_id(subject) or 0
    )
    if case is None or not case.needs_rewrite:
        raise NotAllowedError(shared.NO_LONGER_STANDS.format(id=subject))

    async def work(case: Case) -> None:
        await rewrite_case(ModelWork(visit.site.runtime, waits_for_provider=False), case)

    visit.site.background.start(work(case))
    return Outcome(wording.NOW_REWRITING.format(id=subject))


async def decide_selected(visit: Visit) -> web.Response:
    verdict, ids = _VERDICTS.get(visit.typed("do")), _ids(visit)
    if verdict is None or not ids:
        return await show(visit, "Select some cases first.")

    def selected(session: Session) -> list[Case]:
        return list(filter(None, (cases.get(session, visit.community, id_) for id_ in ids)))

    if not (decided := await decide_many(visit.moderator, selected, verdict)):
        return await show(visit, incident_wording.NONE_TO_DECIDE)
    text = f"{shared.counted(len(decided), 'case')} {verdict}."
    if len(decided) < len(ids):
        text = incident_wording.NOW_DECIDED.format(verdict=verdict, count=len(decided))
    outcome = Outcome(text, undo=tuple(case.id for case in decided))
    return visit.redirect(visit.url("queue", **_filters(visit)), outcome)


async def undo(visit: Visit) -> web.Response:
    ids = _ids(visit)
    try:
        for case_id in ids:
            await actions.reopen(visit.moderator, str(case_id))
    except NotAllowedError as refusal:
        return await show(visit, str(refusal))
    outcome = Outcome(f"{shared.counted(len(ids), 'case')} open again.")
    return visit.redirect(visit.url("queue", **_filters(visit), case=min(ids, default=0)), outcome)


def _ids(visit: Visit) -> list[int]:
    return list(dict.fromkeys(filter(None, map(row_id, visit.form.all("selected")))))[:PAGE_SIZE]


def _filters(visit: Visit) -> dict[str, str]:
    return {name: storable(visit.request.query.get(name, "")).strip() for name in _FILTERS}


def _page_number(filters: Mapping[str, str]) -> int:
    return min(row_id(filters["page"]) or 1, 10**6)


def _list(
    session: Session,
    community: Community,
    filters: Mapping[str, str],
    zone: ZoneInfo,
    names: Mapping[str, str],
) -> Listing:
    kind = filters["kind"] if filters["kind"] in KINDS else None
    matching = CaseFilter(kind=kind, channel_id=filters["channel"] or None)
    if first := day_in(filters, "from"):
        end = (day_in(filters, "to") or first) + timedelta(days=1)
        span = datetime.combine(first, time(), zone), datetime.combine(end, time(), zone)
        matching = replace(matching, sent_between=span)
    status = filters["status"] if filters["status"] in STATUSES else WAITING
    if status not in (WAITING, "any"):
        matching = replace(matching, statuses=(status,))
    find = cases.queued if status == WAITING else cases.newest
    skip, is_partial = (_page_number(filters) - 1) * PAGE_SIZE, False
    if words := filters["q"].casefold().split():
        read = find(session, community, matching, CASES_SEARCHED)
        found = [case for case in read if _has_all(case, names, words)][skip:]
        is_partial = len(read) == CASES_SEARCHED
    else:
        found = find(session, community, matching, PAGE_SIZE + 1, skip=skip)
    waiting = cases.count_queued(session, community, up_to=COUNTED_UP_TO)
    return Listing(found[:PAGE_SIZE], len(found) > PAGE_SIZE, waiting, is_partial)


def _has_all(case: Case, names: Mapping[str, str], words: Sequence[str]) -> bool:
    name = names.get(case.author_id or "")
    parts = (case.text, case.edited_text, name, case.author_id, f"#{case.id}")
    searched = " ".join(filter(None, parts)).casefold()
    return all(word in searched for word in words)


def _after(case: Case | None, listed: Sequence[Case]) -> Case | None:
    ids = [each.id for each in listed]
    place = ids.index(case.id) + 1 if case and case.id in ids else len(ids)
    return listed[place] if place < len(listed) else None


ROUTES: tuple[Route, ...] = (
    ("GET", "queue", show),
    ("POST", "queue", act),
    ("POST", "queue/selected", decide_selected),
    ("POST", "queue/undo", undo),
)
