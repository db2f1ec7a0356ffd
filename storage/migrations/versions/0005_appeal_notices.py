"""Record which appeals the review channel has yet to be told of."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    op.add_column(
        "cases",
        sa.Column("owes_appeal_notice", sa.Boolean(), nullable=False, server_default=sa.false()),
    )
