"""The queries behind the limits, on both databases."""

from datetime import timedelta

from core.clock import now
from core.usage import Usage
from storage import cases, communities
from storage.cases import changes
from storage.communities import notices, spending
from storage.communities.spending import Charge, Spent
from storage.reporting.backlog import overall_backlog
from storage.tables import Case, Topic
from tests.support.intake import intake_of, verdict_at
from tests.support.samples import COMMUNITY, STRIDENT, message


async def test_spending_adds_up_with_and_without_a_price(database, monkeypatch):
    at = now()
    for module in ("storage.communities", "storage.communities.spending"):
        monkeypatch.setattr(f"{module}.now", lambda: at)
    await database.write(communities.ensure, COMMUNITY)
    charges = [
        Charge(COMMUNITY, "a", Usage(1, 90, 10, 0.5)),
        Charge(COMMUNITY, "a", Usage(1, 900, 100, None)),
        Charge(None, "a", Usage(1, 1, 0, 0.25)),
    ]
    await database.write(spending.record, charges)
    assert await database.read(spending.community_today, COMMUNITY) == Spent(1100, 0.5, 1000)
    assert await database.read(spending.overall_today) == Spent(1101, 0.75, 1000)


async def test_an_incident_is_one_notice_however_often_it_is_announced(database):
    await database.write(communities.ensure, COMMUNITY)

    async def announce(detail):
        await database.write(notices.announce_to_all, Topic.PROVIDER, detail)
        [notice] = await database.read(notices.current, COMMUNITY)
        return notice.id, notice.version

    assert [await announce(each) for each in ("Down.", "Down.", "Busy.")] == [
        (1, 1),
        (1, 1),
        (1, 2),
    ]
    assert await database.read(notices.open_counts) == {Topic.PROVIDER: 1}
    await database.write(notices.end, Topic.PROVIDER)
    assert await announce("Busy.") == (1, 4)
    await database.write(notices.end, Topic.PROVIDER)
    assert await announce("No key.") == (2, 1)


async def test_the_mildest_rewrites_are_deferred_but_not_one_that_was_asked_for(database):
    batch = [message(STRIDENT, str(number)) for number in range(5)]
    *admitted, _ = await intake_of(database, backlog_limit=4).admit(batch)
    for x, admission in zip((7.5, 8, 10, 9), admitted, strict=True):
        await database.write(
            changes.record_verdict,
            admission.post,
            verdict_at(x),
            reply_to=None,
            model="m",
            prompt_version="1",
            usage=Usage(),
        )
    await database.write(changes.request_rewrite, COMMUNITY, 1)
    await database.write(changes.defer_mildest, COMMUNITY, keep=2)
    for are_requested, expected in ((True, [7.5]), (False, [10, 9])):
        is_due = Case.needs_rewrite & (Case.is_rewrite_requested == are_requested)
        waiting = await database.read(Case.first, COMMUNITY, 10, is_due, order=cases.WORST_FIRST)
        assert [case.x for case in waiting] == expected
    work = await database.read(overall_backlog, failed_since=now() - timedelta(days=1))
    assert (work.rewrites, work.deferred_rewrites, work.shed) == (3, 1, 1)
