from contextlib import closing

import sqlalchemy as sa

from bot.features.review import wording
from bot.features.review.cards import case_card
from core.chat.policy import Policy
from storage import cases
from storage.db.database import Database
from storage.migrations import migrate
from storage.tables import Case, CommunitySettings, RewriteState
from tests.support.rows import case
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
            values |= {"abusive": False} if name == "cases" else {}
            connection.execute(old.tables[name].insert(), values)

    states = (RewriteState.WAITING, RewriteState.NO_IMPROVEMENT)
    with monkeypatch.context() as earlier:
        earlier.setattr("storage.db.database.migrate", lambda engine: migrate(engine, "0008"))
        with closing(Database.open(home, url=url)) as database:
            await database.write(add_old_cases)

    with closing(Database.open(home, url=url)) as database:
        waiting, settled = await database.read(cases.page, COMMUNITY, after_id=0, limit=9)
        assert await database.read(Case.first, COMMUNITY, 9, Case.needs_explanation) == [waiting]
    assert wording.EXPLANATION_WAITING in repr(case_card(waiting, Policy()))
    card = repr(case_card(settled, Policy()))
    assert settled.text in card and "Why" not in card
