"""Writes one moment of either database to a SQLite file. It changes nothing, and needs no key."""

import sqlite3
from contextlib import closing
from pathlib import Path

from sqlalchemy import Connection

from core.errors import InputError, StorageError
from core.files import replacing
from storage.admin.copying import copy_tables
from storage.db.backend import READ
from storage.db.database import FILENAME
from storage.db.outage import our_errors, raise_if_disk_full
from storage.db.postgres import Postgres, allow_pauses
from storage.db.sqlite import Sqlite, sqlite_engine
from storage.migrations import known_revision, migrate

_SIDE_FILES = ("-wal", "-shm", "-journal")


def back_up(home: Path, url: str | None, file: Path, *, replace: bool = False) -> None:
    live = home / FILENAME
    if url is None and not live.is_file():
        raise InputError(f"There is no database at {live}.")
    backend = Postgres(url) if url else Sqlite(live, read_only=True)
    try:
        _check_destination(file, live, replace=replace)
        with backend.explaining():
            source = backend.engine.execution_options(begin=READ if url else None).connect()
        with source:
            with backend.explaining():
                revision = known_revision(source)
            if revision is None:
                raise InputError("There is nothing to back up: the bot has not used this database.")
            with replacing(file, private=True) as draft, our_errors():
                if url:
                    _snapshot(source, revision, draft)
                else:
                    # Unlike a copy of the pages, this leaves out deleted text.
                    source.exec_driver_sql("VACUUM INTO ?", (str(draft),))
                _verify(draft)
    except OSError as error:
        raise_if_disk_full(error)
        raise InputError(f"Cannot write {file}: {error.strerror}.") from None
    finally:
        backend.close()


def _check_destination(file: Path, live: Path, *, replace: bool) -> None:
    in_use = [f"{name}{end}" for name in (FILENAME, "jobs.db") for end in ("", *_SIDE_FILES)]
    if file.resolve() in [(live.parent / name).resolve() for name in in_use]:
        raise InputError(f"{file} is one of the bot's own files. Choose another name.")
    if file.exists() and not file.is_file():
        raise InputError(f"{file} is not a file. Give a name such as polquad-backup.db.")
    if file.exists() and not replace:
        raise InputError(f"{file} exists. Add --force to replace it.")


def _snapshot(source: Connection, revision: str, draft: Path) -> None:
    allow_pauses(source)
    engine = sqlite_engine(draft, journal="DELETE")
    try:
        migrate(engine, revision)
        with engine.begin() as target:
            copy_tables(source, target)
    finally:
        engine.dispose()


def _verify(draft: Path) -> None:
    with closing(sqlite3.connect(draft)) as connection:
        if connection.execute("PRAGMA integrity_check").fetchall() != [("ok",)]:
            raise StorageError("The copy is damaged, so it was not kept. Check the disk.")
