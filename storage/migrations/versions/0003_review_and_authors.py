"""Decisions, suggestions, appeals, digests, postings and rate limits."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    op.create_table(
        "digests",
        sa.Column("platform", sa.String(), nullable=False),
        sa.Column("community_id", sa.String(), nullable=False),
        sa.Column("id", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=False),
        sa.Column("home_channel_id", sa.String(), nullable=False),
        sa.Column("opened_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("card_channel_id", sa.String(), nullable=True),
        sa.Column("card_id", sa.String(), nullable=True),
        sa.ForeignKeyConstraint(
            ["platform", "community_id"],
            ["communities.platform", "communities.community_id"],
            name=op.f("fk_digests_communities"),
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_digests")),
        sqlite_autoincrement=True,
    )
    with op.batch_alter_table("digests", schema=None) as batch_op:
        batch_op.create_index(
            batch_op.f("ix_digests_platform_community_id_opened_at"),
            ["platform", "community_id", "opened_at"],
            unique=False,
        )

    op.create_table(
        "throttled_uses",
        sa.Column("platform", sa.String(), nullable=False),
        sa.Column("community_id", sa.String(), nullable=False),
        sa.Column("id", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=False),
        sa.Column("key", sa.String(), nullable=False),
        sa.Column("expires_at", sa.DateTime(timezone=True), nullable=False),
        sa.ForeignKeyConstraint(
            ["platform", "community_id"],
            ["communities.platform", "communities.community_id"],
            name=op.f("fk_throttled_uses_communities"),
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_throttled_uses")),
    )
    with op.batch_alter_table("throttled_uses", schema=None) as batch_op:
        batch_op.create_index(
            batch_op.f("ix_throttled_uses_expires_at"), ["expires_at"], unique=False
        )
        batch_op.create_index(batch_op.f("ix_throttled_uses_key"), ["key"], unique=False)

    with op.batch_alter_table("cases", schema=None) as batch_op:
        batch_op.add_column(
            sa.Column(
                "origin",
                sa.Enum("flag", "report", name="origin", native_enum=False, length=32),
                nullable=False,
                server_default="flag",
            )
        )
        batch_op.add_column(sa.Column("reported_at", sa.DateTime(timezone=True), nullable=True))
        batch_op.add_column(sa.Column("text_hash", sa.String(), nullable=True))
        batch_op.add_column(sa.Column("decided_at", sa.DateTime(timezone=True), nullable=True))
        batch_op.add_column(
            sa.Column(
                "dismiss_reason",
                sa.Enum(
                    "not_political",
                    "civil",
                    "quotation",
                    "other",
                    name="dismissreason",
                    native_enum=False,
                    length=32,
                ),
                nullable=True,
            )
        )
        batch_op.add_column(sa.Column("decider_id", sa.String(), nullable=True))
        batch_op.add_column(sa.Column("decider_name", sa.Text(), nullable=True))
        batch_op.add_column(sa.Column("reopened_at", sa.DateTime(timezone=True), nullable=True))
        batch_op.add_column(sa.Column("lapsed_at", sa.DateTime(timezone=True), nullable=True))
        batch_op.add_column(
            sa.Column(
                "suggestion_state",
                sa.Enum(
                    "waiting",
                    "uncertain",
                    "direct",
                    "inbox",
                    "refused",
                    name="suggestionstate",
                    native_enum=False,
                    length=32,
                ),
                nullable=True,
            )
        )
        batch_op.add_column(sa.Column("suggestion_text", sa.Text(), nullable=True))
        batch_op.add_column(sa.Column("suggested_at", sa.DateTime(timezone=True), nullable=True))
        batch_op.add_column(sa.Column("is_nudge", sa.Boolean(), nullable=False, server_default="0"))
        batch_op.add_column(
            sa.Column(
                "appeal_state",
                sa.Enum(
                    "open",
                    "upheld",
                    "rejected",
                    "lapsed",
                    name="appealstate",
                    native_enum=False,
                    length=32,
                ),
                nullable=True,
            )
        )
        batch_op.add_column(sa.Column("appealed_at", sa.DateTime(timezone=True), nullable=True))
        batch_op.add_column(
            sa.Column("owes_appeal_outcome", sa.Boolean(), nullable=False, server_default="0")
        )
        batch_op.add_column(sa.Column("direct_channel_id", sa.String(), nullable=True))
        batch_op.add_column(sa.Column("direct_id", sa.String(), nullable=True))
        batch_op.add_column(
            sa.Column("direct_version", sa.Integer(), nullable=False, server_default="0")
        )
        batch_op.add_column(
            sa.Column("is_scored", sa.Boolean(), nullable=False, server_default="1")
        )
        batch_op.add_column(sa.Column("has_card", sa.Boolean(), nullable=False, server_default="1"))
        batch_op.add_column(
            sa.Column(
                "digest_id", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=True
            )
        )
        batch_op.create_index(batch_op.f("ix_cases_digest_id"), ["digest_id"], unique=False)
        batch_op.create_index(
            batch_op.f("ix_cases_platform_community_id_author_id"),
            ["platform", "community_id", "author_id"],
            unique=False,
        )
        batch_op.create_index(
            batch_op.f("ix_cases_platform_community_id_opened_at"),
            ["platform", "community_id", "opened_at"],
            unique=False,
        )
        batch_op.create_index(
            batch_op.f("ix_cases_platform_community_id_status"),
            ["platform", "community_id", "status"],
            unique=False,
        )

    with op.batch_alter_table("requests", schema=None) as batch_op:
        batch_op.add_column(sa.Column("author_id", sa.String(), nullable=True))
        batch_op.add_column(sa.Column("draft", sa.Text(), nullable=True))
        batch_op.add_column(
            sa.Column("draft_number", sa.Integer(), nullable=False, server_default="0")
        )
        batch_op.add_column(
            sa.Column(
                "posting_state",
                sa.Enum(
                    "waiting",
                    "uncertain",
                    "posted",
                    "flagged",
                    "unchecked",
                    "forbidden",
                    "refused",
                    name="postingstate",
                    native_enum=False,
                    length=32,
                ),
                nullable=True,
            )
        )
        batch_op.add_column(
            sa.Column("posting_asked_at", sa.DateTime(timezone=True), nullable=True)
        )
