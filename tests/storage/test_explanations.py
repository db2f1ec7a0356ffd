from contextlib import closing

import sqlalchemy as sa

from bot.chat.review import words
from bot.chat.review.case_cards import case_card
from storage import cases, explanations
from storage.database import Database
from storage.migrations import migrate
from storage.tables import CommunitySettings, RewriteState
from tests.report.making import case
from tests.support.samples import COMMUNITY


async def test_an_upgrade_explains_only_the_cases_that_await_a_rewrite(home, url, monkeypatch):
    def add_old_cases(session):
        connection, old = session.connection(), sa.MetaData()
        old.reflect(connection)
        key = {"platform": COMMUNITY.platform, "community_id": COMMUNITY.id}
        rows = [("communities", CommunitySettings(**key))]
        rows += [("cases", case(rewrite_state=state)) for state in states]
        for name, row in rows:
            values = row.model_dump(include=set(old.tables[name].c.keys()) - {"id"})
            connection.execute(old.tables[name].insert(), values)

    states = (RewriteState.WAITING, RewriteState.NO_IMPROVEMENT)
    with monkeypatch.context() as earlier:
        earlier.setattr("storage.database.migrate", lambda engine: migrate(engine, "0008"))
        with closing(Database.open(home, url=url)) as database:
            await database.write(add_old_cases)

    with closing(Database.open(home, url=url)) as database:
        waiting, settled = await database.read(cases.page, COMMUNITY, after_id=0, limit=9)
        assert await database.read(explanations.needed, COMMUNITY, 9) == [waiting]
    assert words.EXPLANATION_WAITING in repr(case_card(waiting, hide_positions=False))
    card = repr(case_card(settled, hide_positions=False))
    assert settled.text in card and "Why" not in card
