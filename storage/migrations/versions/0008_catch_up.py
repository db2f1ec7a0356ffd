"""Record since when each channel is watched, and how far it has been read."""

import sqlalchemy as sa
from alembic import op

from storage.columns import Moment, now

revision = "0008"
down_revision = "0007"

_MARKS = ("watched_since", "read_until")


def upgrade() -> None:
    for name in _MARKS:
        op.add_column("channels", sa.Column(name, sa.DateTime(timezone=True)))
    channels = sa.table(
        "channels", sa.column("watched", sa.Boolean), *(sa.column(name, Moment) for name in _MARKS)
    )
    # Nothing says when these were chosen, so nothing earlier may be read.
    op.execute(channels.update().where(channels.c.watched).values(dict.fromkeys(_MARKS, now())))
