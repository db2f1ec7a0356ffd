"""First tables."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "cached_scores",
        sa.Column("scorer", sa.String(), nullable=False),
        sa.Column("post_hash", sa.String(), nullable=False),
        sa.Column("x", sa.Float(), nullable=False),
        sa.Column("y", sa.Float(), nullable=False),
        sa.Column("abusive", sa.Boolean(), nullable=False),
        sa.Column("expires_at", sa.DateTime(timezone=True), nullable=False),
        sa.PrimaryKeyConstraint("scorer", "post_hash", name=op.f("pk_cached_scores")),
    )
    with op.batch_alter_table("cached_scores", schema=None) as batch_op:
        batch_op.create_index(
            batch_op.f("ix_cached_scores_expires_at"), ["expires_at"], unique=False
        )

    op.create_table(
        "calibrations",
        sa.Column("scorer", sa.String(), nullable=False),
        sa.Column("x", sa.Float(), nullable=False),
        sa.Column("y", sa.Float(), nullable=False),
        sa.PrimaryKeyConstraint("scorer", name=op.f("pk_calibrations")),
    )
    op.create_table(
        "communities",
        sa.Column("platform", sa.String(), nullable=False),
        sa.Column("community_id", sa.String(), nullable=False),
        sa.Column("review_channel_id", sa.String(), nullable=True),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("removed_at", sa.DateTime(timezone=True), nullable=True),
        sa.PrimaryKeyConstraint("platform", "community_id", name=op.f("pk_communities")),
    )
    op.create_table(
        "secrets",
        sa.Column("name", sa.String(), nullable=False),
        sa.Column("value", sa.String(), nullable=False),
        sa.PrimaryKeyConstraint("name", name=op.f("pk_secrets")),
    )
    op.create_table(
        "cases",
        sa.Column("platform", sa.String(), nullable=False),
        sa.Column("community_id", sa.String(), nullable=False),
        sa.Column("channel_id", sa.String(), nullable=False),
        sa.Column("message_id", sa.String(), nullable=False),
        sa.Column("home_channel_id", sa.String(), nullable=False),
        sa.Column("revision", sa.Integer(), nullable=False),
        sa.Column("author_id", sa.String(), nullable=True),
        sa.Column("author_name", sa.Text(), nullable=True),
        sa.Column("sent_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("id", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=False),
        sa.Column("opened_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column(
            "status",
            sa.Enum("open", name="reviewstatus", native_enum=False, length=32),
            nullable=False,
        ),
        sa.Column(
            "post_state",
            sa.Enum(
                "flagged", "cleared", "deleted", name="poststate", native_enum=False, length=32
            ),
            nullable=False,
        ),
        sa.Column("text", sa.Text(), nullable=True),
        sa.Column("reply_to_text", sa.Text(), nullable=True),
        sa.Column("link", sa.String(), nullable=True),
        sa.Column("x", sa.Float(), nullable=False),
        sa.Column("y", sa.Float(), nullable=False),
        sa.Column("magnitude", sa.Float(), nullable=False),
        sa.Column("abusive", sa.Boolean(), nullable=False),
        sa.Column("model", sa.String(), nullable=False),
        sa.Column("prompt_version", sa.String(), nullable=False),
        sa.Column(
            "rewrite_state",
            sa.Enum(
                "waiting",
                "failed",
                "rewritten",
                "already_neutral",
                "no_improvement",
                "abusive",
                name="rewritestate",
                native_enum=False,
                length=32,
            ),
            nullable=False,
        ),
        sa.Column("rewrite_attempt", sa.Integer(), nullable=False),
        sa.Column("rewriter", sa.String(), nullable=True),
        sa.Column("rewrite_failure", sa.String(), nullable=True),
        sa.Column("result", sa.Text(), nullable=True),
        sa.Column("rewrite_x", sa.Float(), nullable=True),
        sa.Column("rewrite_y", sa.Float(), nullable=True),
        sa.Column("calls", sa.Integer(), nullable=False),
        sa.Column("input_tokens", sa.Integer(), nullable=False),
        sa.Column("output_tokens", sa.Integer(), nullable=False),
        sa.Column("cost_usd", sa.Float(), nullable=True),
        sa.Column("version", sa.Integer(), nullable=False),
        sa.Column("shown_version", sa.Integer(), nullable=False),
        sa.Column("card_channel_id", sa.String(), nullable=True),
        sa.Column("card_id", sa.String(), nullable=True),
        sa.Column("card_retry_at", sa.DateTime(timezone=True), nullable=True),
        sa.ForeignKeyConstraint(
            ["platform", "community_id"],
            ["communities.platform", "communities.community_id"],
            name=op.f("fk_cases_communities"),
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_cases")),
        sa.UniqueConstraint(
            "platform",
            "community_id",
            "channel_id",
            "message_id",
            name=op.f("uq_cases_platform_community_id_channel_id_message_id"),
        ),
        sqlite_autoincrement=True,
    )
    with op.batch_alter_table("cases", schema=None) as batch_op:
        batch_op.create_index(
            batch_op.f("ix_cases_platform_community_id_id"),
            ["platform", "community_id", "id"],
            unique=False,
        )

    op.create_table(
        "channels",
        sa.Column("platform", sa.String(), nullable=False),
        sa.Column("community_id", sa.String(), nullable=False),
        sa.Column("channel_id", sa.String(), nullable=False),
        sa.Column("watched", sa.Boolean(), nullable=False),
        sa.ForeignKeyConstraint(
            ["platform", "community_id"],
            ["communities.platform", "communities.community_id"],
            name=op.f("fk_channels_communities"),
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("platform", "community_id", "channel_id", name=op.f("pk_channels")),
    )
    op.create_table(
        "daily_counts",
        sa.Column("platform", sa.String(), nullable=False),
        sa.Column("community_id", sa.String(), nullable=False),
        sa.Column("day", sa.Date(), nullable=False),
        sa.Column("channel_id", sa.String(), nullable=False),
        sa.Column(
            "outcome",
            sa.Enum(
                "waiting",
                "skipped",
                "screened",
                "scored",
                "flagged",
                "failed",
                name="outcome",
                native_enum=False,
                length=32,
            ),
            nullable=False,
        ),
        sa.Column("messages", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(
            ["platform", "community_id"],
            ["communities.platform", "communities.community_id"],
            name=op.f("fk_daily_counts_communities"),
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint(
            "platform", "community_id", "day", "channel_id", "outcome", name=op.f("pk_daily_counts")
        ),
    )
    op.create_table(
        "daily_usage",
        sa.Column("platform", sa.String(), nullable=False),
        sa.Column("community_id", sa.String(), nullable=False),
        sa.Column("day", sa.Date(), nullable=False),
        sa.Column("model", sa.String(), nullable=False),
        sa.Column("calls", sa.Integer(), nullable=False),
        sa.Column("input_tokens", sa.BigInteger(), nullable=False),
        sa.Column("output_tokens", sa.BigInteger(), nullable=False),
        sa.Column("cost_usd", sa.Float(), nullable=False),
        sa.Column("unpriced_calls", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(
            ["platform", "community_id"],
            ["communities.platform", "communities.community_id"],
            name=op.f("fk_daily_usage_communities"),
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint(
            "platform", "community_id", "day", "model", name=op.f("pk_daily_usage")
        ),
    )
    op.create_table(
        "pending_posts",
        sa.Column("platform", sa.String(), nullable=False),
        sa.Column("community_id", sa.String(), nullable=False),
        sa.Column("channel_id", sa.String(), nullable=False),
        sa.Column("message_id", sa.String(), nullable=False),
        sa.Column("home_channel_id", sa.String(), nullable=False),
        sa.Column("revision", sa.Integer(), nullable=False),
        sa.Column("author_id", sa.String(), nullable=True),
        sa.Column("author_name", sa.Text(), nullable=True),
        sa.Column("sent_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("id", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=False),
        sa.Column("text", sa.Text(), nullable=False),
        sa.Column("reply_to_id", sa.String(), nullable=True),
        sa.Column("failure", sa.String(), nullable=True),
        sa.Column("expires_at", sa.DateTime(timezone=True), nullable=False),
        sa.ForeignKeyConstraint(
            ["platform", "community_id"],
            ["communities.platform", "communities.community_id"],
            name=op.f("fk_pending_posts_communities"),
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_pending_posts")),
        sa.UniqueConstraint(
            "platform",
            "community_id",
            "channel_id",
            "message_id",
            name=op.f("uq_pending_posts_platform_community_id_channel_id_message_id"),
        ),
        sqlite_autoincrement=True,
    )
    with op.batch_alter_table("pending_posts", schema=None) as batch_op:
        batch_op.create_index(
            batch_op.f("ix_pending_posts_expires_at"), ["expires_at"], unique=False
        )

    op.create_table(
        "receipts",
        sa.Column("platform", sa.String(), nullable=False),
        sa.Column("community_id", sa.String(), nullable=False),
        sa.Column("channel_id", sa.String(), nullable=False),
        sa.Column("message_id", sa.String(), nullable=False),
        sa.Column("home_channel_id", sa.String(), nullable=False),
        sa.Column("day", sa.Date(), nullable=False),
        sa.Column("revision", sa.Integer(), nullable=False),
        sa.Column("edited_at", sa.DateTime(timezone=True), nullable=True),
        sa.Column("text_hash", sa.String(), nullable=False),
        sa.Column(
            "outcome",
            sa.Enum(
                "waiting",
                "skipped",
                "screened",
                "scored",
                "flagged",
                "failed",
                name="outcome",
                native_enum=False,
                length=32,
            ),
            nullable=False,
        ),
        sa.Column("x", sa.Float(), nullable=True),
        sa.Column("y", sa.Float(), nullable=True),
        sa.Column("abusive", sa.Boolean(), nullable=False),
        sa.Column("scorer", sa.String(), nullable=True),
        sa.Column("expires_at", sa.DateTime(timezone=True), nullable=False),
        sa.ForeignKeyConstraint(
            ["platform", "community_id"],
            ["communities.platform", "communities.community_id"],
            name=op.f("fk_receipts_communities"),
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint(
            "platform", "community_id", "channel_id", "message_id", name=op.f("pk_receipts")
        ),
    )
    with op.batch_alter_table("receipts", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_receipts_expires_at"), ["expires_at"], unique=False)

    op.create_table(
        "requests",
        sa.Column("platform", sa.String(), nullable=False),
        sa.Column("community_id", sa.String(), nullable=False),
        sa.Column("id", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=False),
        sa.Column("interaction_id", sa.String(), nullable=False),
        sa.Column("channel_id", sa.String(), nullable=False),
        sa.Column("member_id", sa.String(), nullable=False),
        sa.Column("text", sa.Text(), nullable=False),
        sa.Column(
            "state",
            sa.Enum(
                "waiting",
                "delayed",
                "answered",
                "failed",
                name="requeststate",
                native_enum=False,
                length=32,
            ),
            nullable=False,
        ),
        sa.Column("result", sa.Text(), nullable=True),
        sa.Column("reply_token", sa.Text(), nullable=True),
        sa.Column("reply_expires_at", sa.DateTime(timezone=True), nullable=True),
        sa.Column("reply_updates", sa.Integer(), nullable=False),
        sa.Column("expires_at", sa.DateTime(timezone=True), nullable=False),
        sa.ForeignKeyConstraint(
            ["platform", "community_id"],
            ["communities.platform", "communities.community_id"],
            name=op.f("fk_requests_communities"),
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_requests")),
        sa.UniqueConstraint(
            "platform",
            "community_id",
            "interaction_id",
            name=op.f("uq_requests_platform_community_id_interaction_id"),
        ),
        sqlite_autoincrement=True,
    )
    with op.batch_alter_table("requests", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_requests_expires_at"), ["expires_at"], unique=False)
        batch_op.create_index(
            batch_op.f("ix_requests_platform_community_id_member_id"),
            ["platform", "community_id", "member_id"],
            unique=False,
        )
