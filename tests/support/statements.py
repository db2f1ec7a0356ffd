"""SQLAlchemy compiles each statement again for each engine, and every test has new engines."""

from typing import Any

from sqlalchemy import Connection
from sqlalchemy.util import LRUCache

from storage.columns import PLAIN, cipher_of


class SharedStatements:
    """A `compiled_cache` for all SQLite engines. An engine with a cipher shares nothing."""

    def __init__(self) -> None:
        self._compiled: LRUCache[tuple[Any, ...], Any] = LRUCache(2000)

    def lend_to(self, connection: Connection) -> None:
        if connection.dialect.name == "sqlite":
            connection.execution_options(compiled_cache=self)

    def get(self, key: tuple[Any, ...]) -> Any:
        return self._compiled.get(_shared(key))

    def __setitem__(self, key: tuple[Any, ...], compiled: Any) -> None:
        self._compiled[_shared(key)] = compiled

    def clear(self) -> None:
        self._compiled.clear()


def _shared(key: tuple[Any, ...]) -> tuple[Any, ...]:
    return key[1:] if cipher_of(key[0]) is PLAIN else key
