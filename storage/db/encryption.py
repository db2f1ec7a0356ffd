"""Checks the operator's key, and converts the database when the key has changed.

A database is wholly encrypted or wholly plain. It is encrypted when it has a salt, and its hash
key, which is sealed like any text, shows whether a key is the right one.
"""

import hmac
import json
import secrets
from dataclasses import dataclass, field

from sqlalchemy import Connection, Engine, Table, Text, bindparam, select, update
from sqlmodel import Session

from core.errors import InputError
from storage import tables
from storage.columns import DAMAGED, PLAIN, Cipher, stored_texts, text_columns, use_cipher
from storage.db.backend import READ, Backend
from storage.tables import Secret
from storage.tables.intake import ErasedAuthor

_SALT = "encryption_salt"
_HASH_KEY = "hash_key"
# Left by a migration, which has no key to hash with.
_AUTHORS_UNKEYED = "erased_authors_unkeyed"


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
    names = {column: f"new_{column.name}" for column in text_columns(table)}
    texts = {column: bindparam(name, type_=Text) for column, name in names.items()}
    change = update(table).where(table.c.id == bindparam("row_id")).values(texts)

    def recoded(row_id: int, *stored: object) -> dict[str, object]:
        sealed = (None if text is None else new.seal(old.unseal(text)) for text in stored)
        return dict(zip(names.values(), sealed, strict=True), row_id=row_id)

    with connection.execute(stored_texts(table)) as found:
        for rows in found.partitions():
            connection.execute(change, [recoded(*row) for row in rows])
