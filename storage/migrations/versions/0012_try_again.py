"""Keep the kind of edit that a member asks for with Try again."""

import sqlalchemy as sa
from alembic import op

revision = "0012"
down_revision = "0011"


def upgrade() -> None:
    op.add_column("requests", sa.Column("edit", sa.String(32), nullable=True))
