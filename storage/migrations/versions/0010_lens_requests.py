"""Keep members' requests for framing maps."""

import sqlalchemy as sa
from alembic import op

from storage.columns import RowId

revision = "0010"
down_revision = "0009"


def upgrade() -> None:
    op.create_table(
        "lens_requests",
        sa.Column("platform", sa.String(), nullable=False),
        sa.Column("community_id", sa.String(), nullable=False),
        sa.Column("id", RowId, nullable=False),
        sa.Column("interaction_id", sa.String(), nullable=False),
        sa.Column("member_id", sa.String(), nullable=False),
        sa.Column("author_id", sa.String()),
        sa.Column("source", sa.String(32), nullable=False),
        sa.Column("title", sa.Text(), nullable=False),
        sa.Column("text", sa.Text(), nullable=False),
        sa.Column("state", sa.String(32), nullable=False),
        sa.Column("parts", sa.Integer(), nullable=False),
        sa.Column("parts_read", sa.Integer(), nullable=False),
        sa.Column("findings", sa.Text(), nullable=False),
        sa.Column("result", sa.Text()),
        sa.Column("reply_token", sa.Text()),
        sa.Column("reply_expires_at", sa.DateTime(timezone=True)),
        sa.Column("expires_at", sa.DateTime(timezone=True), nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_lens_requests"),
        sa.ForeignKeyConstraint(
            ["platform", "community_id"],
            ["communities.platform", "communities.community_id"],
            name="fk_lens_requests_communities",
            ondelete="CASCADE",
        ),
        sa.UniqueConstraint(
            "platform",
            "community_id",
            "interaction_id",
            name="uq_lens_requests_platform_community_id_interaction_id",
        ),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_lens_requests_expires_at", "lens_requests", ["expires_at"])
    op.create_index(
        "ix_lens_requests_platform_community_id_member_id",
        "lens_requests",
        ["platform", "community_id", "member_id"],
    )
