"""Keep each community's and channel's settings in one column, so that a new one needs no other."""

import sqlalchemy as sa
from alembic import op

revision = "0013"
down_revision = "0012"

_OF_BOTH = ("threshold", "mode", "cards_per_hour")
_SETTINGS = {
    "channels": _OF_BOTH,
    "communities": (
        *_OF_BOTH,
        *("hide_positions", "lapse_hours", "nudge_cooldown_minutes", "retention_days"),
        *("report_weekday", "report_hour", "time_zone"),
        *("exempt_members", "exempt_groups", "moderator_members", "moderator_groups"),
    ),
}


def upgrade() -> None:
    connection = op.get_bind()
    for name, settings in _SETTINGS.items():
        op.add_column(name, sa.Column("chosen", sa.JSON(), nullable=False, server_default="{}"))
        table = sa.Table(name, sa.MetaData(), autoload_with=connection)
        for row in connection.execute(table.select()).mappings().all():
            chosen = {each: row[each] for each in settings if row[each] is not None}
            same = (key == row[key.name] for key in table.primary_key)
            connection.execute(table.update().where(*same).values(chosen=chosen))
        with op.batch_alter_table(name) as batch:
            for each in settings:
                batch.drop_column(each)
    op.alter_column("weekly_reports", "channel_id", new_column_name="card_channel_id")
