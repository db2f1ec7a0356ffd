"""Brings a database up to the current schema."""

from functools import cache
from pathlib import Path

from alembic import command
from alembic.config import Config
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlalchemy import Connection, Engine

from core.errors import InputError

_FOLDER = Path(__file__).parent


@cache
def revisions() -> tuple[str, ...]:
    """Oldest first."""
    scripts = ScriptDirectory(str(_FOLDER)).walk_revisions()
    return tuple(reversed([script.revision for script in scripts]))


def known_revision(connection: Connection) -> str | None:
    """None for a database that has no tables yet. One from a newer release is refused."""
    found = MigrationContext.configure(connection).get_current_heads()
    if not set(found) <= set(revisions()):
        raise InputError(
            "The database was made by a newer release. Upgrade polquad-bot to use it. "
            "Nothing was changed."
        )
    return found[0] if found else None


def migrate(engine: Engine, revision: str = "head") -> None:
    """Upgrade in one transaction, so that an interrupted start changes nothing."""
    with engine.connect() as connection:
        # SQLite alters a table by copying and dropping it, and the drop would cascade.
        _enforce_foreign_keys(connection, "OFF")
        try:
            with connection.begin():
                upgrade(connection, revision)
        finally:
            _enforce_foreign_keys(connection, "ON")


def upgrade(connection: Connection, revision: str = "head") -> None:
    command.upgrade(alembic_config(connection), revision)


def alembic_config(connection: Connection) -> Config:
    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(_FOLDER).replace("%", "%%"))
    return config


def _enforce_foreign_keys(connection: Connection, state: str) -> None:
    if connection.dialect.name == "sqlite":
        connection.connection.cursor().execute(f"PRAGMA foreign_keys={state}")
