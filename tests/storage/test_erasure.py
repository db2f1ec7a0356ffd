import random
import re
from datetime import UTC, datetime, timedelta

from core.chat.message import Community, Member
from core.clock import now
from storage import cases, communities
from storage.cases import actions, decisions
from storage.communities import audit, configuration, members
from storage.communities.members import OptIn
from storage.intake import receipts
from storage.privacy import erase_member, scrub
from storage.privacy.expiry import ROWS_PER_TRANSACTION, expire
from storage.tables import Act, Case, Table
from tests.support.databases import stored
from tests.support.intake import intake_of
from tests.support.rows import unscored
from tests.support.samples import COMMUNITY, STRIDENT, message

OTHER = Community("discord", "2")
MO = Member("77", "Morgan Moderator")


def in_days(days):
    return now() + timedelta(days=days)


def add_growing_cases(session, total):
    """Rows that grow are moved between pages, which leaves copies of them behind."""
    communities.ensure(session, COMMUNITY)
    dice, rows = random.Random(1), []
    for number in range(total):
        author = dice.choice(["gone", "kept"])
        rows.append(
            Case(
                **{"platform": COMMUNITY.platform, "community_id": COMMUNITY.id, "revision": 1},
                **{"channel_id": "c", "home_channel_id": "c", "message_id": str(number)},
                **{"author_id": author, "author_name": None, "sent_at": now()},
                text=f"<{author} {number}>" + "x" * dice.randint(20, 300),
            )
        )
        session.add(rows[-1])
        dice.choice(rows[-20:]).suggestion_text = "y" * dice.randint(100, 2500)
        session.flush()


def authors_in(home, url):
    return set(re.findall(rb"<(gone|kept) \d+>", stored(home, url)))


async def test_no_copy_survives_in_a_busy_database(database, home, url):
    await scrub(database)
    await database.write(add_growing_cases, 2 * ROWS_PER_TRANSACTION + 100)
    await database.write(erase_member, COMMUNITY, "gone")
    await scrub(database)
    assert authors_in(home, url) == {b"kept"}
    await expire(database, in_days(31))
    assert authors_in(home, url) == set()


async def test_an_expired_case_keeps_neither_its_posts_exact_time_nor_its_moderator(database):
    def decide(session):
        add_growing_cases(session, 1)
        case = cases.get(session, COMMUNITY, 1)
        case.sent_at = datetime(2026, 3, 2, 18, 44, 7, 123456, tzinfo=UTC)
        decisions.confirm(session, case, MO)

    await database.write(decide)
    await expire(database, in_days(31))
    case = await database.read(cases.get, COMMUNITY, 1)
    assert case.sent_at == datetime(2026, 3, 2, 18, 30, tzinfo=UTC)
    assert (case.status, case.decider_id, case.decider_name) == ("confirmed", None, None)


async def test_a_platforms_late_answer_undoes_neither_an_erasure_nor_a_dismissal(database):
    def intend(session):
        add_growing_cases(session, 1)
        return actions.intend(session, cases.get(session, COMMUNITY, 1), Act.WARN, MO)

    intent = await database.write(intend)
    await database.write(lambda it: decisions.dismiss(it, intent.row.reread(it), None, None))
    await database.write(erase_member, COMMUNITY, MO.id)
    await database.write(actions.record_done, intent)
    [warning] = (await database.read(cases.get, COMMUNITY, 1)).actions
    assert warning.is_done and warning.is_withdrawn
    assert (warning.moderator_id, warning.moderator_name) == (None, None)


async def test_erasure_stays_inside_its_community(database):
    await intake_of(database).admit([message(STRIDENT), message(STRIDENT, community=OTHER)])
    await database.write(erase_member, COMMUNITY, "author-7")
    assert await database.read(receipts.totals, COMMUNITY) == {"skipped": 1}
    assert not await database.read(unscored, COMMUNITY, 9)
    assert await database.read(unscored, OTHER, 9)


async def test_the_audit_log_forgets_the_member_and_keeps_the_change(database):
    await database.write(
        configuration.change, COMMUNITY, {"exempt_members": ["77", "770"]}, actor=MO
    )
    await database.write(erase_member, COMMUNITY, MO.id)
    erasure, change = await database.read(audit.latest, COMMUNITY, 9)
    assert (erasure.actor_id, change.actor_id, change.actor_name) == (None, None, None)
    assert change.detail == "exempt members: added (erased) 770"


async def test_an_opt_out_outlives_erasure_and_an_opt_in_does_not(database):
    for choice, after in ((OptIn.OUT, OptIn.OUT), (OptIn.IN, OptIn.UNSET)):
        await database.write(members.set_opt_in, COMMUNITY, MO.id, choice)
        await database.write(erase_member, COMMUNITY, MO.id)
        assert await database.read(members.opt_in, COMMUNITY, MO.id) is after


async def test_a_post_that_is_never_scored_follows_a_short_retention_and_is_shed(database):
    await intake_of(database).admit([message(STRIDENT), message(STRIDENT, community=OTHER)])
    await database.write(configuration.change, COMMUNITY, {"retention_days": 1}, actor=MO)
    await expire(database, in_days(2))
    assert await database.read(receipts.totals, COMMUNITY) == {"shed": 1}
    assert await database.read(receipts.totals, OTHER) == {"waiting": 1}


async def test_a_removed_community_has_seven_days_to_return(database):
    for community in (COMMUNITY, OTHER):
        await intake_of(database).admit([message(STRIDENT, community=community)])
        await database.write(communities.set_presence, community, present=False)
    await expire(database, in_days(6))
    assert len(await database.read(communities.known)) == 2

    await database.write(communities.set_presence, OTHER, present=True)
    await expire(database, in_days(8))
    assert [row.community for row in await database.read(communities.known)] == [OTHER]
    assert not await database.read(receipts.totals, COMMUNITY)


def test_every_table_of_community_data_goes_with_its_community():
    for table in Table.metadata.sorted_tables:
        if "community_id" in table.c and table.name != "communities":
            keys = {
                (key.referred_table.name, key.ondelete) for key in table.foreign_key_constraints
            }
            assert ("communities", "CASCADE") in keys, table.name
