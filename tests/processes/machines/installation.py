"""A database with something in every table, and ways to compare two."""

import asyncio
from contextlib import closing
from datetime import UTC, date, datetime

import sqlalchemy as sa

from core.compass import Position, Score
from core.explaining.explanation import Bias, Device, Explanation, Kind, Phrase
from core.lens.framing_map import Findings
from core.rewriting.result import Conclusion, Neutralization
from storage.columns import MemberJson, Moment
from storage.db.database import Database
from storage.db.encryption import Keys
from storage.tables import Table
from tests.support.rows import case
from tests.support.samples import STRIDENT

KEY = "correct horse battery staple"
_NOT_DATA = ("secrets", "workers")
_JSON_VALUES = {
    Neutralization: Neutralization(Score(Position(9, 3)), Conclusion.ABUSIVE, converged=False),
    Explanation: Explanation(Kind.OPINION, Bias.HIGH, (Phrase(6, 15, Device.LABEL),)),
    tuple[Findings, ...]: (Findings(facts=(STRIDENT,)),),
}


def _value(column):
    if column.name in ("platform", "community_id"):
        return {"platform": "discord", "community_id": "1"}[column.name]
    kinds = {
        Moment: datetime(2999, 3, 2, 12, 0, 0, 123456, tzinfo=UTC),
        sa.Date: date(2999, 3, 2),
        sa.JSON: ["a", "é"],
        sa.Boolean: True,
        sa.Float: 0.1 + 0.2,
        sa.Integer: 3,
    }
    if isinstance(column.type, MemberJson):
        return _JSON_VALUES.get(column.type.kind)
    if isinstance(column.type, sa.Enum):
        return column.type.enums[0]
    if column.name == "time_zone":
        return "Asia/Tokyo"
    return next((v for kind, v in kinds.items() if isinstance(column.type, kind)), f"{STRIDENT} 🗳")


def fill(session):
    """From the metadata, so that a new table or column is covered by itself."""
    for table in Table.metadata.sorted_tables:
        if table.name not in _NOT_DATA:
            row = {column.name: _value(column) for column in table.c if column.name != "id"}
            session.connection().execute(sa.insert(table), row)
    session.add_all(cases := [case() for _ in range(600)])
    session.flush()
    session.delete(cases[-1])


def _contents(session):
    tables = [table for table in Table.metadata.sorted_tables if table.name not in _NOT_DATA]
    return {
        table.name: session.connection().execute(table.select().order_by(*table.primary_key)).all()
        for table in tables
    }


def _next_case_id(session):
    session.add(new := case())
    session.flush()
    return new.id


def on(home, url, work, *, key=KEY):
    with closing(Database.open(home, url=url, keys=Keys(key))) as database:
        return asyncio.run(database.write(work)), database.digest("text")


def contents(home, url):
    """Every row, decrypted, and a hash under the installation's own key."""
    return on(home, url, _contents)


def next_case_id(home, url):
    return on(home, url, _next_case_id)[0]
