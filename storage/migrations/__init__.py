"""Brings a database up to the current schema."""

from pathlib import Path

from alembic import command
from alembic.config import Config
from alembic.util import CommandError
from sqlalchemy import Connection, Engine

from core.errors import InputError


def migrate(engine: Engine) -> None:
    """Upgrade in one transaction, so that an interrupted start changes nothing."""
    with engine.connect() as connection:
        driver = connection.connection.dbapi_connection
        assert driver is not None
        # SQLite alters a table by copying and dropping it, and the drop would cascade.
        driver.cursor().execute("PRAGMA foreign_keys=OFF")
        try:
            with connection.begin():
                command.upgrade(alembic_config(connection), "head")
        except CommandError:
            raise InputError(
                "The database was made by a newer release. Upgrade polquad-bot to use it."
            ) from None
        finally:
            driver.cursor().execute("PRAGMA foreign_keys=ON")


def alembic_config(connection: Connection) -> Config:
    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(Path(__file__).parent).replace("%", "%%"))
    return config
