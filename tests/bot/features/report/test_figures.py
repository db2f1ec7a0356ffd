from dataclasses import replace
from datetime import UTC, date, datetime, timedelta

import pytest

from bot.features.report import wording
from bot.features.report.analysis import Change
from bot.features.report.cards import summary_card
from bot.features.report.figures import WEEK, Period, Timespan, monday_of
from bot.features.report.gather import gather
from core.chat.message import Community
from core.clock import now
from core.compass import Position
from storage.cases import ANY_CASE, changes
from storage.communities import configuration
from storage.reporting.facts import case_facts
from storage.tables import Case, DailyUsage
from tests.support.databases import BOTH, execute, on_sqlite, url_for
from tests.support.intake import intake_of
from tests.support.rows import MONDAY, NOON, add, case, choose, count, week_of
from tests.support.samples import CHAT, COMMUNITY, message

DAY = timedelta(days=1)
OTHER = Community("discord", "2")


@pytest.fixture(params=BOTH)
def url(request):
    return url_for(request)


async def test_messages_are_counted_by_week_and_channel(database):
    for day in range(8):
        await database.write(count, MONDAY + timedelta(days=day), screened=100, scored=10)
    await database.write(count, MONDAY, "news", flagged=4, failed=2, waiting=1, skipped=3)
    await database.write(count, MONDAY - 2 * WEEK, screened=999, flagged=1)
    await database.write(count, community=OTHER, flagged=50)

    report = await week_of(database)
    messages = report.messages
    assert (messages.seen, messages.scored, messages.flagged, messages.failed) == (780, 74, 4, 2)
    assert [week.messages.seen for week in report.weeks] == [1000, 0, 780]
    assert [(c.id, c.messages.seen) for c in report.channels] == [("news", 10), ("general", 770)]
    assert wording.opening(report)[0].startswith("It is too early to say")

    everything = await gather(database, COMMUNITY, Period(Timespan.EVERYTHING))
    assert (everything.messages.seen, everything.days) == (1890, (MONDAY - 2 * WEEK, MONDAY + WEEK))


async def test_the_week_begins_at_the_communitys_own_midnight(database):
    await database.write(choose, time_zone="Pacific/Auckland")
    midnight = datetime(2026, 3, 1, 11, tzinfo=UTC)
    edges = [midnight + shift for shift in (-timedelta(minutes=1), timedelta(0), WEEK)]
    posts = [replace(message(CHAT, str(at)), sent_at=at) for at in edges]
    await intake_of(database).admit(posts)
    await database.write(add, *(case(sent_at=at) for at in edges))

    for monday in (MONDAY - WEEK, MONDAY, MONDAY + WEEK):
        report = await week_of(database, monday)
        assert (report.messages.seen, report.reviews.cases) == (1, 1)


async def test_busy_hours_follow_the_clocks_when_they_change(database):
    await database.write(choose, time_zone="Europe/Berlin")
    change = datetime(2026, 3, 29, 1, tzinfo=UTC)
    minutes = (-24 * 60, -1, 0, 24 * 60)
    await database.write(add, *(case(sent_at=change + timedelta(minutes=it)) for it in minutes))
    report = await gather(database, COMMUNITY, Period(Timespan.EVERYTHING))
    assert report.conduct.hours == {2: 1, 1: 1, 3: 2}


async def test_every_case_is_accounted_for(database):
    await database.write(
        add,
        case(status="confirmed", minutes=10, appeal_state="rejected", rewrite_x=2, rewrite_y=0),
        case(status="dismissed", minutes=30, appeal_state="upheld", dismiss_reason="civil"),
        case(status="confirmed", minutes=500, origin="report", x=3),
        case(origin="report", is_scored=False, x=0),
        case(status="lapsed", appeal_state="lapsed", rewrite_state="failed"),
        case(status="recorded"),
        case(post_state="deleted"),
        case(post_state="cleared", x=1),
        case(sent_at=NOON - 30 * WEEK),
        case(sent_at=NOON - 30 * WEEK, status="lapsed", appeal_state="open"),
        case(community=OTHER),
    )
    report = await week_of(database)
    reviews = report.reviews
    assert (reviews.cases, reviews.confirmed, reviews.dismissed, reviews.lapsed) == (8, 2, 1, 1)
    assert (reviews.open, reviews.in_shadow, reviews.otherwise_closed) == (1, 1, 2)
    assert (reviews.appeals_upheld, reviews.appeals_rejected, reviews.appeals_undecided) == (
        1,
        1,
        1,
    )
    assert (reviews.sent_by_members, reviews.misses, report.open_now) == (2, 1, 3)
    assert report.conduct.median_seconds_to_decide == 30 * 60
    assert reviews.dismiss_reasons == {"civil": 1}
    assert (report.posts_on_compass, report.decided_flags) == (5, 2)
    assert "from 8.0 to 2.0" in wording.rewrites(report)
    assert "1 rewrite failed" in wording.rewrites(report)


async def test_a_flood_is_one_decision_before_and_after_its_text_expires(database):
    flood = [case(status="dismissed", minutes=5, text_hash="same") for _ in range(40)]
    await database.write(add, *flood, case(status="confirmed", minutes=9))
    before = await week_of(database)
    assert (before.reviews.dismissed, before.decided_flags) == (40, 2)
    assert before.advice.is_premature

    await database.write(
        lambda session: [changes.anonymise(row) for row in session.exec(Case.of(COMMUNITY)).all()]
    )
    after = await week_of(database)
    assert replace(after, built_at=before.built_at) == before


async def test_abuse_and_fixed_posts_do_not_sway_the_threshold(database):
    odd = ({"reasons": ["abuse"]}, {"post_state": "cleared"})
    await database.write(
        add, *(case(status="confirmed", x=6.8, **fields) for fields in odd for _ in range(30))
    )
    assert (await week_of(database)).advice.decisions == 0


@pytest.mark.parametrize(("posts", "is_shown"), [(9, False), (10, True)])
async def test_hidden_positions_stay_hidden_among_few_posts(database, posts, is_shown):
    await database.write(choose, hide_positions=True)
    await database.write(add, *(case(status="confirmed") for _ in range(posts)))
    report = await week_of(database)
    assert (bool(report.compass), bool(report.comparisons)) == (is_shown, is_shown)


async def test_an_unpriced_model_is_not_free(database):
    key = {"platform": COMMUNITY.platform, "community_id": COMMUNITY.id, "calls": 5}
    await database.write(
        add,
        DailyUsage(**key, day=MONDAY, model="priced", cost_usd=1.5),
        DailyUsage(**key, day=date(2026, 3, 8), model="priced", cost_usd=0.5),
        DailyUsage(**key, day=date(2026, 3, 9), model="priced", cost_usd=9),
        DailyUsage(**key, day=MONDAY, model="unpriced", unpriced_calls=5),
    )
    costs = (await week_of(database)).costs
    assert [wording.cost(cost) for cost in costs] == ["$2.00", "No known price"]
    assert wording.cost(*costs) == "$2.00, plus 5 calls of unknown price"


async def test_a_flag_that_is_not_political_is_counted_but_not_placed(database):
    threat = case(reasons=["threat", "abuse"], political=False, x=0.0, status="confirmed")
    await database.write(add, threat, case(political=True))
    report = await week_of(database)
    assert (report.posts_on_compass, report.flags_without_a_side, report.decided_flags) == (1, 1, 0)
    assert report.conduct.reasons == {"threat": 1, "abuse": 1, "partisan": 1}


async def test_the_first_sentence_says_whether_the_week_was_better(database):
    await database.write(count, MONDAY - WEEK, flagged=22)
    await database.write(count, MONDAY - WEEK + DAY, scored=2)
    for monday in (MONDAY, MONDAY + WEEK):
        await database.write(count, monday, flagged=1, screened=24)
    await database.write(count, MONDAY + 2 * WEEK, flagged=20, screened=5)
    await database.write(count, MONDAY + 3 * WEEK, failed=20, screened=5)
    reports = [await week_of(database, MONDAY + weeks * WEEK) for weeks in range(4)]
    assert [summary_card(each, "").sections[0].spans[0].split(" than ")[0] for each in reports] == [
        "This week was better",
        "This week was neither clearly better nor worse",
        "This week was worse",
        "This week was neither clearly better nor worse",
    ]


async def test_several_weeks_are_compared_with_the_weeks_before_them(database):
    for weeks, flagged in enumerate((5, 5, 30, 30)):
        await database.write(count, MONDAY + weeks * WEEK, flagged=flagged, scored=100 - flagged)
    days = Period(Timespan.RANGE, MONDAY + 2 * WEEK, MONDAY + 4 * WEEK - DAY)
    assert wording.opening(await gather(database, COMMUNITY, days)) == [
        "These days were worse than 2 to 15 March 2026.",
        "60 of 200 messages were flagged.",
        "That is 300.0 flags per 1,000 messages, against 50.0 before (10 of 200).",
    ]


async def test_a_change_of_threshold_is_named_beside_the_comparison(database):
    monday = monday_of(now().date())
    for day in (monday - WEEK, monday):
        await database.write(count, day, scored=9)
    for values, is_named in (({"lapse_hours": 5}, False), ({"threshold": 9.0}, True)):
        await database.write(configuration.change, COMMUNITY, values, actor=None)
        assert ("changed" in wording.opening(await week_of(database, monday))[-1]) is is_named


async def test_flags_follow_their_cases_into_a_new_time_zone(database):
    sunday_night = datetime(2026, 3, 8, 23, tzinfo=UTC)
    await database.write(add, case(sent_at=sunday_night), case())
    for day in (MONDAY, sunday_night.date()):
        await database.write(count, day, flagged=1)
    for zone, flags in (("Asia/Tokyo", [1, 1]), ("America/Lima", [2, 0])):
        await database.write(configuration.change, COMMUNITY, {"time_zone": zone}, actor=None)
        reports = [await week_of(database, monday) for monday in (MONDAY, MONDAY + WEEK)]
        assert [each.messages.flagged for each in reports] == flags
        assert [each.reviews.cases for each in reports] == flags


async def test_each_reason_has_its_figures_and_a_disputed_one_a_setting_to_try(database):
    attack, dismissed = {"reasons": ["attack", "partisan"]}, {"status": "dismissed", "minutes": 10}
    await database.write(count, MONDAY - WEEK, flagged=1)
    await database.write(
        add,
        case(sent_at=NOON - WEEK, **attack),
        case(status="confirmed", minutes=2, **attack),
        *(case(**attack, **dismissed) for _ in range(4)),
        *(case(text_hash="a flood", **dismissed) for _ in range(9)),
        *(case(reasons=["at_risk"], **dismissed) for _ in range(5)),
    )
    report = await week_of(database)
    assert [wording.reason_line(each, report) for each in report.by_reason[1:]] == [
        "Attacks on members: 5 (before: 1); confirmed 1 of 5, typically in 10 minutes",
        "Partisan posts: 9 (before: 0); confirmed 0 of 9, typically in 10 minutes",
    ]
    [suggestion] = wording.settings_to_try(report)
    assert "/polquad preview attacks digest" in suggestion
    await database.write(choose, flags_attack="digest")
    assert "preview attacks off" in wording.settings_to_try(await week_of(database))[0]


async def test_times_and_positions_are_read_as_they_were_stored(database):
    sent = datetime(2024, 2, 29, 23, 59, 58, 999_999, tzinfo=UTC)
    moves = [(-10, -10, 10, 10), (10, -0.1, -0.1, 0), (0, 4.2, -3.3, -10)]
    rows = [dict(zip(("x", "y", "rewrite_x", "rewrite_y"), it, strict=True)) for it in moves]
    await database.write(add, *(case(sent_at=sent, minutes=500_000.01, **it) for it in rows))
    await database.write(add, case(sent_at=sent))
    facts = await database.read(case_facts, COMMUNITY, ANY_CASE)
    assert facts.sent_at.tolist() == [int(sent.timestamp())] * 4
    assert facts.waits_seconds.tolist() == [30_000_000.6] * 3
    assert sorted(map(tuple, facts.moves.round(6).tolist())) == sorted(moves)


async def test_a_flood_is_left_with_the_copy_that_was_opened_first(database):
    copy = {"status": "confirmed", "text_hash": "same"}
    first = case(x=-3.0, origin="report", **copy)
    await database.write(add, first, case(sent_at=NOON + DAY, **copy))
    facts = await database.read(case_facts, COMMUNITY, ANY_CASE)
    assert facts.distinct().posts.tolist() == [[-3, 0]]


async def test_posts_exactly_at_a_threshold_are_not_over_it(database):
    posts = [Position.towards(1, slope, magnitude=7.5) for slope in range(-20, 20)]
    await database.write(add, *(case(status="dismissed", x=it.x, y=it.y) for it in posts))
    assert (await week_of(database)).advice.change == Change(7.5, confirmed=0, dismissed=40)


@on_sqlite
async def test_a_damaged_date_spoils_no_other_case(database, home):
    await database.write(add, *(case(status="confirmed", minutes=5) for _ in range(600)))
    execute(home, None, "UPDATE cases SET decided_at = '2026-03-0x 12:05:00.000000' WHERE id = 1")
    assert (await week_of(database)).conduct.median_seconds_to_decide == 300
