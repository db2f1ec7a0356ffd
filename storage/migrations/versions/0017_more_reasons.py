"""Any marks in the cache, a case's lead-up, and second opinions. No case waits to be explained."""

import sqlalchemy as sa
from alembic import op

revision = "0017"
down_revision = "0016"


def upgrade() -> None:
    op.add_column("cases", sa.Column("lead_up", sa.Text()))
    op.drop_column("cases", "explanation_state")
    in_doubt: sa.Column[bool] = sa.Column(
        "is_only_in_doubt", sa.Boolean(), nullable=False, server_default=sa.false()
    )
    op.add_column("pending_posts", in_doubt)
    marks = sa.Column("marks", sa.String(), nullable=False, server_default="")
    op.add_column("cached_scores", marks)
    op.execute("UPDATE cached_scores SET marks = 'abusive' WHERE abusive")
    op.execute("UPDATE cached_scores SET marks = 'abusive threat' WHERE threat")
    for column in ("abusive", "threat"):
        op.drop_column("cached_scores", column)
