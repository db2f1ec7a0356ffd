"""Record which weekly reports were posted, and channels' names."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    _create_for_community(
        "weekly_reports",
        sa.Column("monday", sa.Date(), nullable=False),
        sa.Column("channel_id", sa.String()),
        sa.Column("card_id", sa.String()),
        sa.Column("is_finished", sa.Boolean(), nullable=False),
        sa.Column("retry_at", sa.DateTime(timezone=True)),
        key="monday",
    )
    _create_for_community(
        "channel_names",
        sa.Column("channel_id", sa.String(), nullable=False),
        sa.Column("name", sa.String(), nullable=False),
        key="channel_id",
    )


def _create_for_community(table: str, *columns: sa.schema.SchemaItem, key: str) -> None:
    op.create_table(
        table,
        sa.Column("platform", sa.String(), nullable=False),
        sa.Column("community_id", sa.String(), nullable=False),
        *columns,
        sa.ForeignKeyConstraint(
            ["platform", "community_id"],
            ["communities.platform", "communities.community_id"],
            name=f"fk_{table}_communities",
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("platform", "community_id", key, name=f"pk_{table}"),
    )
