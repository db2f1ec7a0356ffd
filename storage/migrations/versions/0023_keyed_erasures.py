"""A scanned file's erased authors get keyed hashes, as soon as the database is unlocked."""

import sqlalchemy as sa
from alembic import op

revision = "0023"
down_revision = "0022"


def upgrade() -> None:
    if op.get_bind().scalar(sa.text("SELECT count(*) FROM erased_authors")):
        op.execute("INSERT INTO secrets (name, value) VALUES ('erased_authors_unkeyed', '')")
        # The next sweep then rebuilds the file, which leaves no copy of the former hashes.
        op.execute("DELETE FROM secrets WHERE name = 'rebuilt_at'")
