"""Record spending against budgets, notices, expired requests, and rewrites asked for."""

import sqlalchemy as sa
from alembic import op

revision = "0007"
down_revision = "0006"


def upgrade() -> None:
    op.add_column(
        "daily_usage",
        sa.Column("unpriced_tokens", sa.BigInteger(), nullable=False, server_default="0"),
    )
    op.add_column(
        "cases",
        sa.Column("is_rewrite_requested", sa.Boolean(), nullable=False, server_default=sa.false()),
    )
    op.create_table(
        "daily_spending",
        sa.Column("day", sa.Date(), nullable=False),
        sa.Column("tokens", sa.BigInteger(), nullable=False),
        sa.Column("cost_usd", sa.Float(), nullable=False),
        sa.Column("unpriced_tokens", sa.BigInteger(), nullable=False),
        sa.PrimaryKeyConstraint("day", name="pk_daily_spending"),
    )
    op.create_table(
        "expired_requests",
        *_owned_by_community("expired_requests"),
        sa.Column("day", sa.Date(), nullable=False),
        sa.Column("requests", sa.Integer(), nullable=False),
        sa.PrimaryKeyConstraint("platform", "community_id", "day", name="pk_expired_requests"),
    )
    op.create_table(
        "notices",
        *_owned_by_community("notices"),
        sa.Column("id", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=False),
        sa.Column("topic", sa.String(32), nullable=False),
        sa.Column("detail", sa.String(), nullable=False),
        sa.Column("losses", sa.Integer(), nullable=False),
        sa.Column("opened_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("ends_at", sa.DateTime(timezone=True)),
        sa.Column("version", sa.Integer(), nullable=False),
        sa.Column("shown_version", sa.Integer(), nullable=False),
        sa.Column("card_channel_id", sa.String()),
        sa.Column("card_id", sa.String()),
        sa.Column("card_retry_at", sa.DateTime(timezone=True)),
        sa.PrimaryKeyConstraint("id", name="pk_notices"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_notices_platform_community_id", "notices", ["platform", "community_id"])


def _owned_by_community(table: str) -> list[sa.schema.SchemaItem]:
    return [
        sa.Column("platform", sa.String(), nullable=False),
        sa.Column("community_id", sa.String(), nullable=False),
        sa.ForeignKeyConstraint(
            ["platform", "community_id"],
            ["communities.platform", "communities.community_id"],
            name=f"fk_{table}_communities",
            ondelete="CASCADE",
        ),
    ]
