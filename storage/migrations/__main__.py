"""Draft the next migration from the tables: `python -m storage.migrations "Add appeals"`."""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from alembic import command
from alembic.script import ScriptDirectory

from storage.migrations import alembic_config, migrate
from storage.sqlite import sqlite_engine

with TemporaryDirectory() as folder:
    engine = sqlite_engine(Path(folder) / "draft.db")
    migrate(engine)
    with engine.begin() as connection:
        config = alembic_config(connection)
        number = int(ScriptDirectory.from_config(config).get_current_head() or 0) + 1
        command.revision(config, sys.argv[1], autogenerate=True, rev_id=f"{number:04}")
    engine.dispose()
