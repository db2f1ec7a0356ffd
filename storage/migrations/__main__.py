"""Draft the next migration from the tables: `python -m storage.migrations "Add appeals"`."""

import sys

from alembic import command
from alembic.script import ScriptDirectory
from sqlalchemy import create_engine

from storage.migrations import alembic_config, upgrade

with create_engine("sqlite://").begin() as connection:
    upgrade(connection)
    config = alembic_config(connection)
    number = int(ScriptDirectory.from_config(config).get_current_head() or 0) + 1
    command.revision(config, sys.argv[1], autogenerate=True, rev_id=f"{number:04}")
