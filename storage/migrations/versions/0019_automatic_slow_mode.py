"""An incident may turn on slow mode by itself."""

import sqlalchemy as sa
from alembic import op

revision = "0019"
down_revision = "0018"


def upgrade() -> None:
    owed: sa.Column[bool] = sa.Column(
        "owes_slow_mode", sa.Boolean(), nullable=False, server_default=sa.false()
    )
    op.add_column("digests", owed)
