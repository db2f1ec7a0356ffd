"""Checks the operator's key, and converts the database when the key has changed.

A database is wholly encrypted or wholly plain. It is encrypted when it has a salt, and its hash
key, which is sealed like any text, shows whether a key is the right one.
"""

import secrets
import sqlite3
from contextlib import closing
from dataclasses import dataclass, field

from sqlalchemy import Column, Engine, Table, Text, TypeDecorator, func, type_coerce, update
from sqlmodel import Session

from core.errors import InputError
from storage import tables
from storage.cipher import PLAIN, Cipher, UnreadableError, use_cipher
from storage.columns import MemberText
from storage.tables import Secret

_SALT = "encryption_salt"
_HASH_KEY = "hash_key"


@dataclass(frozen=True)
class Keys:
    current: str | None = field(default=None, repr=False)
    # The key to convert from, when changing it or turning encryption off.
    previous: str | None = field(default=None, repr=False)


NO_KEYS = Keys()


def unlock(engine: Engine, keys: Keys) -> bytes:
    """Have `engine` read and write under the current key, and return the hash key."""
    with Session(engine) as session, session.begin():
        hash_key = session.get(Secret, _HASH_KEY)
        if hash_key is None:
            hash_key = Secret(name=_HASH_KEY, value=secrets.token_hex(32))
            session.add(hash_key)
        sealed = hash_key.value
        key, cipher = _key_in_use(session.get(Secret, _SALT), sealed, keys)
    use_cipher(
        engine.dialect, cipher if key == keys.current else _convert(engine, cipher, keys.current)
    )
    return bytes.fromhex(cipher.unseal(sealed))


def text_columns(table: Table) -> list[Column[object]]:
    """The columns that are stored through `MemberText`."""

    def is_text(kind: object) -> bool:
        return isinstance(kind, MemberText) or (
            isinstance(kind, TypeDecorator) and is_text(kind.impl_instance)
        )

    return [column for column in table.columns if is_text(column.type)]


def _key_in_use(salt: Secret | None, sealed: str, keys: Keys) -> tuple[str | None, Cipher]:
    if salt is None:
        return None, PLAIN
    candidates = [key for key in (keys.current, keys.previous) if key]
    for key in candidates:
        cipher = Cipher.from_key(key, bytes.fromhex(salt.value))
        try:
            cipher.unseal(sealed)
        except UnreadableError:
            continue
        return key, cipher
    fault = "is not the key" if keys.current else "must be set to the key"
    raise InputError(
        f"POLQUAD_ENCRYPTION_KEY {fault} that this database is encrypted with. Nothing was changed."
    )


def _convert(engine: Engine, old: Cipher, key: str | None) -> Cipher:
    """One transaction, so that an interruption leaves the database as it was."""
    _require_sole_use(engine)
    salt = secrets.token_bytes(16)
    new = Cipher.from_key(key, salt) if key else PLAIN

    def recode(stored: str | None) -> str | None:
        return None if stored is None else new.seal(old.unseal(stored))

    with Session(engine) as session, session.begin():
        driver = session.connection().connection.driver_connection
        assert driver is not None
        driver.create_function("recode", 1, recode)
        for table in tables.Table.metadata.sorted_tables:
            if columns := text_columns(table):
                values = {c: type_coerce(func.recode(c), Text) for c in columns}
                session.connection().execute(update(table).values(values))
        hash_key = session.get_one(Secret, _HASH_KEY)
        hash_key.value = new.seal(old.unseal(hash_key.value))
        salt_row = session.merge(Secret(name=_SALT, value=salt.hex()))
        if key is None:
            session.delete(salt_row)
    with engine.execution_options(begin=None).connect() as connection:
        connection.exec_driver_sql("VACUUM")
        connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)")
    return new


def _require_sole_use(engine: Engine) -> None:
    """Another process would go on writing under the old key."""
    engine.dispose()
    try:
        with closing(sqlite3.connect(str(engine.url.database), timeout=0)) as connection:
            # SQLite leaves WAL mode only for a sole user. The next connection restores it.
            connection.execute("PRAGMA journal_mode=DELETE")
    except sqlite3.OperationalError:
        raise InputError(
            "POLQUAD_ENCRYPTION_KEY has changed, but the database is in use. "
            "Stop the other polquad commands, then try again."
        ) from None
