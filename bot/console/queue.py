"""The queue: a list of cases beside the one in hand, and the decisions on them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date
from zoneinfo import ZoneInfo

from aiohttp import web
from sqlmodel import Session, col

from bot import wording as shared
from bot.chat import undoing
from bot.chat.cases import chosen_reason
from bot.chat.context import NotAllowedError, checked_text, chosen_number
from bot.chat.moderating import decide_many
from bot.chat.names import authors, describe, name_authors
from bot.chat.routes import row_id
from bot.console.visit import Outcome, Route, Visit, refused_on
from bot.features.flagging.rewriting import rewrite_case
from bot.features.incidents import wording as incident_wording
from bot.features.report.figures import Period, Timespan
from bot.features.review import actions, sanctions, wording
from bot.features.review.background import author_now, conversation, facts_about
from bot.jobs.attempts import ModelWork
from core.chat.card import Quote
from core.chat.message import Community
from core.scoring.reasons import Reason
from storage import cases
from storage.cases import APPEALS, FLAGS, CaseFilter, changes, incidents
from storage.cases.history import history_beside
from storage.columns import storable
from storage.tables import Case, ReviewStatus

PAGE_SIZE = 25
# Stored words may be encrypted, so a search has to read them.
CASES_SEARCHED = 2000
COUNTED_UP_TO = 1000
WAITING = "waiting"
STATUSES = (WAITING, "any", "open", "confirmed", "dismissed", "lapsed", "recorded")
KINDS = {
    **{each.rule.wording.listed_as: each.rule.wording.counted_as for each in Reason},
    APPEALS: "Appeals",
    FLAGS: "Flagged by the bot",
}
_FILTERS = ("status", "kind", "channel", "author", "q", "from", "to", "page")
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
    if not listing.cases and filters["page"]:
        # Its last case has been decided.
        filters["page"] = ""
        listing = await database.read(_list, community, filters, visit.zone, names)
    place = -1 if visit.asked("case") == "last" else 0
    case = listing.cases[place] if listing.cases else None
    if asked_for := row_id(visit.asked("case")):
        case = await database.read(cases.get, community, asked_for)
        problem = problem or (None if case else shared.NO_CASE)
    author, around = None, []
    if case and case.text and platform:
        await describe(database, platform, case)
        author = await author_now(platform, case)
        if visit.asked("context"):
            try:
                around = await conversation(visit.moderator, case)
            except NotAllowedError as refusal:
                problem = problem or str(refusal)
    shown = [*filter(None, [case]), *listing.cases]
    if platform:
        await name_authors(database, platform, community, shown)
    quoted = [*_quoted_by(case), *(line.text for line in around), *(each.text for each in shown)]
    before, following = _neighbours(case, listing.cases)
    return visit.render(
        "queue.html",
        problem=problem,
        filters=filters,
        listing=listing,
        case=case,
        post=Quote("", case.text, case.causes) if case and case.text else None,
        incident=await database.read(incidents.find, community, (case and case.digest_id) or 0),
        before=before,
        following=following,
        history=await database.read(history_beside, case, visit.policy) if case else None,
        author_facts=list(facts_about(author)),
        around=around,
        mentions=await visit.mentions(*quoted),
        channels=await visit.channel_names(each.channel_id for each in shown),
        stamp=await visit.site.stamp(community, case.id if case else 0, visit.urgent_elsewhere),
        authors={each.author_id: each.author_name for each in shown if each.author_id},
        page=_page_number(filters),
        statuses=STATUSES,
        kinds=KINDS,
        timeouts=sanctions.TIMEOUT_MINUTES,
        counted_up_to=COUNTED_UP_TO,
        searched=CASES_SEARCHED,
    )


async def act(visit: Visit) -> web.Response:
    """A decision lands on the next case, and anything else stays on this one.

    A typed note is saved first, whichever button is pressed and whatever comes of it.
    """
    subject = str(row_id(visit.asked("case")))
    if visit.typed("note").strip() or visit.typed("do") == "note":
        note = checked_text(visit.typed("note"), actions.LONGEST_NOTE)
        await actions.add_note(visit.moderator, subject, note)
    outcome, moves_on = await _do(visit, subject)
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
            _, done = await actions.decide(moderator, subject, _VERDICTS[verb], reason)
            return Outcome(done.text, undo=done.receipt), True
        case "reopen":
            await actions.reopen(moderator, subject)
            return Outcome(wording.NOW_REOPENED.format(id=subject)), False
        case "allow":
            _, done = await actions.allow(moderator, subject)
            return Outcome(done.text, undo=done.receipt), False
        case "rewrite":
            return await _rewrite(visit, subject), False
        case "note":
            return Outcome("The note is added."), False
        case "delete":
            return Outcome(await sanctions.delete(moderator, subject)), True
        case "time_out":
            minutes = chosen_number(visit.form, "minutes", sanctions.TIMEOUT_MINUTES)
            return Outcome(await sanctions.time_out(moderator, subject, minutes)), True
        case "warn" | "ban" as verb:
            impose = sanctions.warn if verb == "warn" else sanctions.ban
            words = checked_text(visit.typed("warning" if verb == "warn" else "ban"))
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
    work = ModelWork(visit.site.runtime, waits_for_provider=False)
    visit.site.background.start(rewrite_case(work, case))
    return Outcome(wording.NOW_REWRITING.format(id=subject))


async def decide_selected(visit: Visit) -> web.Response:
    verdict, ids = _VERDICTS.get(visit.typed("do")), _ids(visit)
    if verdict is None or not ids:
        return await show(visit, "Select some cases first.")

    def selected(session: Session) -> list[Case]:
        return list(filter(None, (cases.get(session, visit.community, id_) for id_ in ids)))

    count, receipt = await decide_many(visit.moderator, selected, verdict)
    if not count:
        return await show(visit, incident_wording.NONE_TO_DECIDE)
    text = f"{shared.counted(count, 'case')} {verdict}."
    if count < len(ids):
        text += f" Left as they were: {len(ids) - count}, decided already or to be decided singly."
    in_hand = row_id(visit.asked("case"))
    url = visit.url("queue", **_filters(visit), case=None if in_hand in ids else in_hand)
    return visit.redirect(url, Outcome(text, undo=receipt))


async def undo(visit: Visit) -> web.Response:
    (first, *_), text = await undoing.undo(visit.moderator, visit.typed("receipt"))
    return visit.redirect(visit.url("queue", **_filters(visit), case=first.id), Outcome(text))


def _ids(visit: Visit) -> list[int]:
    ticked = dict.fromkeys(filter(None, map(row_id, visit.form.all("selected"))))
    return list(ticked)[:COUNTED_UP_TO]


def _filters(visit: Visit) -> dict[str, str]:
    return {name: storable(visit.asked(name)).strip() for name in _FILTERS}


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
    matching = CaseFilter(kind=kind, channel_id=filters["channel"], author_id=filters["author"])
    if first := day_in(filters, "from"):
        days = Period(Timespan.RANGE, first, day_in(filters, "to") or first)
        matching = replace(matching, sent_between=days.bounds(zone))
    status = filters["status"] if filters["status"] in STATUSES else WAITING
    if status == "open":
        matching = replace(matching, is_open=True)
    elif status not in (WAITING, "any"):
        matching = replace(matching, statuses=(status,))
    listed = cases.listed(community, matching, is_queue=status in (WAITING, "open"))
    skip, read = (_page_number(filters) - 1) * PAGE_SIZE, 0
    if words := filters["q"].split():
        ids, read = cases.search(session, listed.limit(CASES_SEARCHED), words, names)
        listed, skip = listed.where(col(Case.id).in_(ids[skip : skip + PAGE_SIZE + 1])), 0
    found = list(session.exec(listed.offset(skip).limit(PAGE_SIZE + 1)))
    waiting = cases.count_queued(session, community, up_to=COUNTED_UP_TO)
    return Listing(found[:PAGE_SIZE], len(found) > PAGE_SIZE, waiting, read == CASES_SEARCHED)


def _neighbours(case: Case | None, listed: Sequence[Case]) -> tuple[Case | None, Case | None]:
    """The one before it on this page, and the one after. A case that has left is before all."""
    ids, padded = [each.id for each in listed], [None, *listed, None]
    if case is None or case.id not in ids:
        return None, padded[1]
    return padded[ids.index(case.id)], padded[ids.index(case.id) + 2]


def _quoted_by(case: Case | None) -> list[str | None]:
    if case is None:
        return []
    others = (case.reply_to_text, case.lead_up, case.edited_text, case.appeal_text)
    return [case.text, *others, *(case.earlier_texts or ()), *(case.report_notes or ())]


ROUTES: tuple[Route, ...] = (
    ("GET", "queue", show),
    ("POST", "queue", refused_on(show, act)),
    ("POST", "queue/selected", decide_selected),
    ("POST", "queue/undo", refused_on(show, undo)),
)
