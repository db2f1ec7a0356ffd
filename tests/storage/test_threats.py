from contextlib import closing
from datetime import timedelta

import sqlalchemy as sa

from core.chat.message import FILE_PLATFORM, Community
from core.compass import Position, Score
from core.models import Post
from storage import cases
from storage.db.database import Database
from storage.intake.score_cache import StoredScores
from storage.migrations import migrate
from storage.privacy.expiry import expire
from storage.tables import CommunitySettings
from tests.support.rows import NOON, add, case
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


async def test_a_scanned_threat_keeps_its_text_until_it_is_decided(database):
    scanned = Community(FILE_PLATFORM, "export.csv")
    kinds = (("threat", "open"), ("threat", "confirmed"), ("partisan", "open"))
    await database.write(
        add, *(case(community=scanned, reasons=[it], status=status) for it, status in kinds)
    )
    for days, kept in ((31, [True, False, False]), (366, [False] * 3)):
        await expire(database, NOON + timedelta(days=days))
        found = await database.read(cases.page, scanned, after_id=0, limit=9)
        assert [bool(each.text) for each in found] == kept
