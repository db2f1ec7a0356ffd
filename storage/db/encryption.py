"""Checks the operator's key, and converts the database when the key has changed.

A database is wholly encrypted or wholly plain. It is encrypted when it has a salt, and its hash
key, which is sealed like any text, shows whether a key is the right one.
"""

import hmac
import json
import secrets
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from sqlalchemy import (
    Connection,
    Engine,
    Table,
    Text,
    bindparam,
    select,
    type_coerce,
    update,
)
from sqlmodel import Session

from core.errors import InputError
from storage import tables
from storage.columns import DAMAGED, PLAIN, Cipher, text_columns, use_cipher
from storage.db.backend import READ, Backend
from storage.tables import Secret
from storage.tables.intake import ErasedAuthor

_SALT = "encryption_salt"
_HASH_KEY = "hash_key"
# Left by a migration, which has no key to hash with.
_AUTHORS_UNKEYED = "erased_authors_unkeyed"
_ROWS_AT_ONCE = 500


@dataclass(frozen=True)
class Keys:
    current: str | None = field(default=None, repr=False)
    # The key to convert from, when changing it or turning encryption off.
    previous: str | None = field(default=None, repr=False)


NO_KEYS = Keys()


def unlock(backend: Backend, keys: Keys) -> bytes:
    """Have the engine read and write under the current key, and return the hash key."""
    engine = backend.engine
    with Session(engine) as session, session.begin():
        hash_key = session.get(Secret, _HASH_KEY)
        if hash_key is None:
            hash_key = Secret(name=_HASH_KEY, value=secrets.token_hex(32))
            session.add(hash_key)
        sealed = hash_key.value
        key, cipher = _key_in_use(session.get(Secret, _SALT), sealed, keys)
        unsealed = bytes.fromhex(cipher.unseal(sealed))
        if owed := session.get(Secret, _AUTHORS_UNKEYED):
            for author in session.scalars(select(ErasedAuthor)).all():
                author.author_hash = keyed_hash(unsealed, author.author_hash)
            session.delete(owed)
    use_cipher(
        engine.dialect, cipher if key == keys.current else _convert(backend, cipher, keys.current)
    )
    return unsealed


def keyed_hash(hash_key: bytes, *texts: str | None) -> str:
    return hmac.digest(hash_key, json.dumps(texts).encode(), "sha256")[:16].hex()


def unlock_as_it_is(engine: Engine, keys: Keys) -> bytes:
    """Like `unlock`, for reading only: it converts nothing."""
    with Session(engine.execution_options(begin=READ)) as session:
        hash_key = session.get(Secret, _HASH_KEY)
        if hash_key is None:
            return b""
        _, cipher = _key_in_use(session.get(Secret, _SALT), hash_key.value, keys)
        use_cipher(engine.dialect, cipher)
        return bytes.fromhex(cipher.unseal(hash_key.value))


def _key_in_use(salt: Secret | None, sealed: str, keys: Keys) -> tuple[str | None, Cipher]:
    if salt is None:
        return None, PLAIN
    for key in filter(None, (keys.current, keys.previous)):
        cipher = Cipher.from_key(key, bytes.fromhex(salt.value))
        if cipher.unseal(sealed) != DAMAGED:
            return key, cipher
    fault = "is not the key" if keys.current else "must be set to the key"
    raise InputError(
        f"POLQUAD_ENCRYPTION_KEY {fault} that this database is encrypted with. Nothing was changed."
    )


def _convert(backend: Backend, old: Cipher, key: str | None) -> Cipher:
    """One transaction, so that an interruption leaves the database as it was."""
    # Another process would go on writing under the old key.
    backend.require_sole_use("POLQUAD_ENCRYPTION_KEY has changed")
    salt = secrets.token_bytes(16)
    new = Cipher.from_key(key, salt) if key else PLAIN
    with Session(backend.engine) as session, session.begin():
        for table in tables.Table.metadata.sorted_tables:
            if text_columns(table):
                _recode(session.connection(), table, old, new)
        hash_key = session.get_one(Secret, _HASH_KEY)
        hash_key.value = new.seal(old.unseal(hash_key.value))
        salt_row = session.merge(Secret(name=_SALT, value=salt.hex()))
        if key is None:
            session.delete(salt_row)
    backend.rebuild()
    backend.flush_log()
    return new


def _recode(connection: Connection, table: Table, old: Cipher, new: Cipher) -> None:
    keys, texts = list(table.primary_key), text_columns(table)
    change = (
        update(table)
        .where(*(column == bindparam(f"key_{column.name}") for column in keys))
        .values({column: bindparam(f"new_{column.name}", type_=Text) for column in texts})
    )
    names = [f"key_{c.name}" for c in keys] + [f"new_{c.name}" for c in texts]
    stored = select(*keys, *(type_coerce(column, Text) for column in texts)).order_by(*keys)

    def recoded(row: Sequence[Any]) -> dict[str, Any]:
        sealed = [None if text is None else new.seal(old.unseal(text)) for text in row[len(keys) :]]
        return dict(zip(names, [*row[: len(keys)], *sealed], strict=True))

    with connection.execute(stored.execution_options(yield_per=_ROWS_AT_ONCE)) as found:
        for rows in found.partitions():
            connection.execute(change, [recoded(row) for row in rows])
