"""Evidence, actions, incidents, a community's own rules, and the order of the queue."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0014"
down_revision = "0013"

_MOMENT = sa.DateTime(timezone=True)
_ROW_ID = sa.BigInteger().with_variant(sa.Integer(), "sqlite")
_NULLABLE: dict[str, dict[str, Any]] = {
    "cases": {
        "thread_id": sa.String(),
        **dict.fromkeys(("earlier_texts", "edited_text", "watched_phrase"), sa.Text()),
        **dict.fromkeys(("report_notes", "appeal_text", "actions"), sa.Text()),
        "edited_at": _MOMENT,
        "queue_rank": sa.Float(),
    },
    "digests": {
        **dict.fromkeys(("channel_id", "thread_id"), sa.String()),
        **dict.fromkeys(("first_post_at", "last_post_at", "check_at"), _MOMENT),
        **dict.fromkeys(("slow_until", "card_retry_at"), _MOMENT),
        **dict.fromkeys(("slow_seconds", "slow_seconds_before"), sa.Integer()),
        "actions": sa.Text(),
    },
    "pending_posts": {"thread_id": sa.String()},
    "requests": {"thread_id": sa.String()},
}
_FALSE_AT_FIRST = {
    "cases": ("awaits_erasure", "awaits_suggestion", "owes_alarm", "may_ping"),
    "digests": ("is_slow_mode_stuck",),
}


def upgrade() -> None:
    for table, columns in _NULLABLE.items():
        for name, kind in columns.items():
            op.add_column(table, sa.Column(name, kind))
    for table, names in _FALSE_AT_FIRST.items():
        for name in names:
            op.add_column(
                table, sa.Column(name, sa.Boolean(), nullable=False, server_default=sa.false())
            )
    for name in ("version", "shown_version"):
        op.add_column("digests", sa.Column(name, sa.Integer(), nullable=False, server_default="0"))
    for ends in (["sent_at"], ["queue_rank", "id"]):
        indexed = ["platform", "community_id", *ends]
        op.create_index(f"ix_cases_{'_'.join(indexed)}", "cases", indexed)
    op.execute(
        """
        UPDATE cases SET queue_rank = -magnitude
            - CASE WHEN threat THEN 400 ELSE 0 END
            - CASE WHEN appeal_state = 'open' THEN 200 ELSE 0 END
            - CASE WHEN abusive THEN 100 ELSE 0 END
        WHERE appeal_state = 'open' OR (status = 'open' AND (post_state = 'flagged' OR abusive))
        """
    )
    _create("allowed_texts", ["platform", "community_id", "text_hash"], _required("text_hash"))
    _create(
        "pointers",
        ["id"],
        sa.Column("id", _ROW_ID, nullable=False),
        *map(_required, ("channel_id", "message_id", "member_id", "politics_channel_id")),
        sa.Column("thread_id", sa.String()),
    )
    _keep_positions_that_admins_asked_for()


def _required(name: str) -> sa.Column[str]:
    return sa.Column(name, sa.String(), nullable=False)


def _create(table: str, key: list[str], *columns: sa.schema.SchemaItem) -> None:
    op.create_table(
        table,
        *map(_required, ("platform", "community_id")),
        *columns,
        sa.Column("expires_at", _MOMENT, nullable=False),
        sa.PrimaryKeyConstraint(*key, name=f"pk_{table}"),
        sa.ForeignKeyConstraint(
            ["platform", "community_id"],
            ["communities.platform", "communities.community_id"],
            name=f"fk_{table}_communities",
            ondelete="CASCADE",
        ),
        sqlite_autoincrement=key == ["id"],
    )


def _keep_positions_that_admins_asked_for() -> None:
    connection = op.get_bind()
    table = sa.Table("communities", sa.MetaData(), autoload_with=connection)
    for row in connection.execute(table.select()).mappings().all():
        if row["chosen"].get("hide_positions") is False:
            same = (key == row[key.name] for key in table.primary_key)
            chosen = row["chosen"] | {"positions_on_cards": True}
            connection.execute(table.update().where(*same).values(chosen=chosen))
