"""Add community settings, members' choices and the audit log."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    mode = sa.Enum("shadow", "review", "nudge", name="mode", native_enum=False, length=32)
    for table in ("communities", "channels"):
        op.add_column(table, sa.Column("threshold", sa.Float()))
        op.add_column(table, sa.Column("mode", mode))
        op.add_column(table, sa.Column("cards_per_hour", sa.Integer()))
    for table in ("cases", "pending_posts"):
        op.add_column(table, sa.Column("reply_to_author_id", sa.String()))
    op.add_column("channels", sa.Column("awaits_confirmation", sa.Boolean()))
    op.add_column("channels", sa.Column("shared_allowed", sa.Boolean()))
    op.add_column("communities", sa.Column("hide_positions", sa.Boolean()))
    op.add_column("communities", sa.Column("time_zone", sa.String()))
    for name in (
        "lapse_hours",
        "nudge_cooldown_minutes",
        "retention_days",
        "report_weekday",
        "report_hour",
    ):
        op.add_column("communities", sa.Column(name, sa.Integer()))
    for name in ("exempt_members", "exempt_groups", "moderator_members", "moderator_groups"):
        op.add_column("communities", sa.Column(name, sa.JSON()))

    op.create_table(
        "members",
        sa.Column("platform", sa.String(), nullable=False),
        sa.Column("community_id", sa.String(), nullable=False),
        sa.Column("member_id", sa.String(), nullable=False),
        sa.Column("wants_messages", sa.Boolean(), nullable=False),
        _owned_by_community("members"),
        sa.PrimaryKeyConstraint("platform", "community_id", "member_id", name="pk_members"),
    )
    row_id = sa.BigInteger().with_variant(sa.Integer(), "sqlite")
    op.create_table(
        "audit_log",
        sa.Column("platform", sa.String(), nullable=False),
        sa.Column("community_id", sa.String(), nullable=False),
        sa.Column("id", row_id, nullable=False),
        sa.Column("at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("actor_id", sa.String()),
        sa.Column("actor_name", sa.Text()),
        sa.Column("action", sa.String(), nullable=False),
        sa.Column("case_id", row_id),
        sa.Column("channel_id", sa.String()),
        sa.Column("detail", sa.Text()),
        _owned_by_community("audit_log"),
        sa.PrimaryKeyConstraint("id", name="pk_audit_log"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_audit_log_at", "audit_log", ["at"])
    op.create_index(
        "ix_audit_log_platform_community_id_id", "audit_log", ["platform", "community_id", "id"]
    )


def _owned_by_community(table: str) -> sa.ForeignKeyConstraint:
    return sa.ForeignKeyConstraint(
        ["platform", "community_id"],
        ["communities.platform", "communities.community_id"],
        name=f"fk_{table}_communities",
        ondelete="CASCADE",
    )
