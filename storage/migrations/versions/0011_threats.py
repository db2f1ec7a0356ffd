"""Tell threats from other abuse. Earlier scores did not, so none of them is marked."""

import sqlalchemy as sa
from alembic import op

revision = "0011"
down_revision = "0010"


def upgrade() -> None:
    for table in ("cases", "cached_scores"):
        op.add_column(
            table, sa.Column("threat", sa.Boolean(), nullable=False, server_default=sa.false())
        )
