from contextlib import closing

import sqlalchemy as sa

from core.compass import Position, Score
from core.models import Post
from storage import cases
from storage.db.database import Database
from storage.intake.score_cache import StoredScores
from storage.migrations import migrate
from storage.tables import CommunitySettings
from tests.support.rows import case
from tests.support.samples import COMMUNITY


async def test_a_case_from_before_threats_were_told_apart_opens_whole(home, url, monkeypatch):
    def add_old_case(session):
        connection, old = session.connection(), sa.MetaData()
        old.reflect(connection)
        community = CommunitySettings(platform=COMMUNITY.platform, community_id=COMMUNITY.id)
        for name, row in (("communities", community), ("cases", before)):
            values = row.model_dump(include=set(old.tables[name].c.keys()) - {"id"})
            values |= {"abusive": True} if name == "cases" else {}
            connection.execute(old.tables[name].insert(), values)

    before = case(reasons=["abuse"])
    with monkeypatch.context() as earlier:
        earlier.setattr("storage.db.database.migrate", lambda engine: migrate(engine, "0010"))
        with closing(Database.open(home, url=url)) as database:
            await database.write(add_old_case)

    with closing(Database.open(home, url=url)) as database:
        [after] = await database.read(cases.page, COMMUNITY, after_id=0, limit=9)
    assert (after.text, after.score, after.reasons) == (before.text, before.score, ("abuse",))


async def test_a_cached_threat_is_still_a_threat(database):
    store, score = (
        StoredScores(database),
        Score(Position(1, 2), abusive=True, threat=True, political=False),
    )
    await store.cache("scorer", Post("text"), score)
    assert await store.cached("scorer", Post("text")) == score
