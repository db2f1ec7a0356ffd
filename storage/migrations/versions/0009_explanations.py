"""Keep an explanation with each case and request."""

import sqlalchemy as sa
from alembic import op

revision = "0009"
down_revision = "0008"

_UNWRITTEN = ("waiting", "failed", "on_request", "deferred")


def upgrade() -> None:
    for table in ("cases", "requests"):
        op.add_column(table, sa.Column("explanation_state", sa.String(32)))
        op.add_column(table, sa.Column("explanation", sa.Text()))
    cases = sa.table("cases", *map(sa.column, ("text", "rewrite_state", "explanation_state")))
    # These may yet be nudged. Explaining all the others would spend a budget on old news.
    unwritten = cases.c.rewrite_state.in_(_UNWRITTEN), cases.c.text.is_not(None)
    op.execute(cases.update().where(*unwritten).values(explanation_state="waiting"))
