"""A scanned file remembers whether its last scan reached the end."""

import sqlalchemy as sa
from alembic import op

revision = "0021"
down_revision = "0020"


def upgrade() -> None:
    op.add_column("communities", sa.Column("is_scan_unfinished", sa.Boolean()))
