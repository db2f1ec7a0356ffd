"""The operator's tools. This one looks at a database without changing it."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

from storage.db.backend import Backend
from storage.db.database import FILENAME, Database
from storage.db.encryption import Keys, unlock_as_it_is
from storage.db.postgres import Postgres
from storage.db.sqlite import Sqlite
from storage.migrations import revisions


@dataclass(frozen=True)
class Inspection:
    exists: bool
    # For reading. None when there is none yet, or when the next start will upgrade it.
    database: Database | None = None


@contextmanager
def inspected(home: Path, url: str | None, keys: Keys, threshold: float) -> Iterator[Inspection]:
    if url is None and not (home / FILENAME).exists():
        yield Inspection(exists=False)
        return
    backend: Backend = Postgres(url) if url else Sqlite(home / FILENAME, read_only=True)
    with closing(backend):
        with backend.explaining():
            revision = backend.revision()
            hash_key = unlock_as_it_is(backend.engine, keys) if revision else b""
        if revision == revisions()[-1]:
            with closing(Database(backend, threshold, hash_key)) as database:
                yield Inspection(exists=True, database=database)
        else:
            yield Inspection(exists=revision is not None)
