"""A scanned file's receipts outlast their scores, under hashes, and its erasures are remembered."""

import hashlib

import sqlalchemy as sa
from alembic import op

revision = "0018"
down_revision = "0017"

_COMMUNITY = ("platform", "community_id")


def upgrade() -> None:
    with op.batch_alter_table("receipts") as receipts:
        receipts.alter_column("expires_at", nullable=True)
        receipts.add_column(
            sa.Column("is_closed", sa.Boolean(), nullable=False, server_default=sa.false())
        )
    op.create_table(
        "erased_authors",
        *(sa.Column(name, sa.String(), nullable=False) for name in (*_COMMUNITY, "author_hash")),
        sa.Column("erased_at", sa.DateTime(timezone=True), nullable=False),
        sa.PrimaryKeyConstraint(*_COMMUNITY, "author_hash", name="pk_erased_authors"),
        sa.ForeignKeyConstraint(
            _COMMUNITY,
            [f"communities.{name}" for name in _COMMUNITY],
            name="fk_erased_authors_communities",
            ondelete="CASCADE",
        ),
    )
    _close_and_hash()


def _close_and_hash() -> None:
    bind = op.get_bind()
    receipts, cases = (
        sa.Table(n, sa.MetaData(), autoload_with=bind) for n in ("receipts", "cases")
    )
    receipt, names = receipts.c, ("community_id", "channel_id", "message_id")
    of_files = receipts.update().where(receipt.platform == "file")
    has_case = sa.exists().where(*(cases.c[n] == receipt[n] for n in ("platform", *names)))
    op.execute(of_files.where(receipt.outcome == "flagged", ~has_case).values(is_closed=True))

    found = sa.select(*(receipt[name] for name in names)).where(receipt.platform == "file")
    one = of_files.where(*(receipt[name] == sa.bindparam(f"old_{name}") for name in names))
    renamed = [
        {f"old_{name}": value for name, value in zip(names, row, strict=True)}
        | {"message_id": hashlib.sha256(f"{row[0]}\0{row[2]}".encode()).hexdigest()[:32]}
        for row in bind.execute(found)
    ]
    if renamed:
        bind.execute(one, renamed)
