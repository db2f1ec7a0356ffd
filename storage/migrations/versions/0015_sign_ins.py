"""Links into the console, and its sessions."""

import sqlalchemy as sa
from alembic import op

revision = "0015"
down_revision = "0014"


def upgrade() -> None:
    op.create_table(
        "sign_ins",
        sa.Column("token_hash", sa.String(), nullable=False),
        sa.Column("is_link", sa.Boolean(), nullable=False),
        *(sa.Column(name, sa.String()) for name in ("platform", "community_id", "member_id")),
        sa.Column("expires_at", sa.DateTime(timezone=True), nullable=False),
        sa.PrimaryKeyConstraint("token_hash", name="pk_sign_ins"),
        sa.ForeignKeyConstraint(
            ["platform", "community_id"],
            ["communities.platform", "communities.community_id"],
            name="fk_sign_ins_communities",
            ondelete="CASCADE",
        ),
    )
