"""Column types, and the cipher behind members' words. All work on SQLite and on PostgreSQL."""

import json
import re
from base64 import urlsafe_b64encode
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, datetime
from enum import StrEnum
from typing import Any, Self, get_origin
from weakref import WeakKeyDictionary

import sqlalchemy as sa
from cryptography.fernet import Fernet, InvalidToken
from cryptography.hazmat.primitives.kdf.scrypt import Scrypt
from pydantic import TypeAdapter, ValidationError
from sqlalchemy import Column, ColumnElement, Dialect, Table, TypeDecorator

from core.clock import now as now  # Released migrations take this from here.
from core.scoring.reasons import Reason, Reasons, in_order

# SQLite numbers rows by itself only in a column declared INTEGER.
RowId = sa.BigInteger().with_variant(sa.Integer(), "sqlite")
# PostgreSQL refuses NUL, and UTF-8 has no form for half a surrogate pair.
_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")
# Stands in for a text that does not decrypt.
DAMAGED = "[This text is damaged in the database. Run polquad doctor.]"
_ROWS_AT_ONCE = 500


class Cipher:
    """With no key, text is stored as it is."""

    def __init__(self, fernet: Fernet | None = None) -> None:
        self._fernet = fernet

    @classmethod
    def from_key(cls, key: str, salt: bytes) -> Self:
        secret = key.encode(errors="surrogateescape")
        derived = Scrypt(salt, length=32, n=2**15, r=8, p=1).derive(secret)
        return cls(Fernet(urlsafe_b64encode(derived)))

    def seal(self, text: str) -> str:
        return self._fernet.encrypt(text.encode()).decode() if self._fernet else text

    def unseal(self, stored: object) -> str:
        """Or `DAMAGED`, since one damaged text must not take every query that meets it down."""
        if not isinstance(stored, str):
            return DAMAGED
        if self._fernet is None:
            return stored
        try:
            return self._fernet.decrypt(stored.encode(errors="replace")).decode()
        except InvalidToken:
            return DAMAGED


PLAIN = Cipher()
# A column type sees nothing of its database but the dialect, and each engine has its own.
_BY_DIALECT: WeakKeyDictionary[Dialect, Cipher] = WeakKeyDictionary()


def use_cipher(dialect: Dialect, cipher: Cipher) -> None:
    _BY_DIALECT[dialect] = cipher


def cipher_of(dialect: Dialect) -> Cipher:
    return _BY_DIALECT.get(dialect, PLAIN)


def storable(text: str) -> str:
    return _UNSTORABLE.sub("\ufffd", text)


def one_of(choices: type[StrEnum]) -> sa.Enum:
    """Store an enum's values as text, so that a new member needs no migration."""
    return sa.Enum(
        choices, native_enum=False, length=32, values_callable=lambda kind: [m.value for m in kind]
    )


class Moment(TypeDecorator[datetime]):
    """An instant, in UTC. SQLite would drop the zone without converting."""

    impl = sa.DateTime(timezone=True)
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value.astimezone(UTC) if value else None

    def process_result_value(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value.replace(tzinfo=value.tzinfo or UTC).astimezone(UTC) if value else None


class ReasonList(TypeDecorator[Reasons]):
    """Their names, with a space before and after each, so that a query can look for one."""

    impl = sa.String
    cache_ok = True

    def process_bind_param(self, value: Reasons | None, dialect: Dialect) -> str:
        return "".join(f" {reason}" for reason in value or ()) + " "

    def process_result_value(self, value: str | None, dialect: Dialect) -> Reasons:
        return in_order((value or "").split())

    @staticmethod
    def holds_any(column: Any, among: Iterable[Reason]) -> ColumnElement[bool]:
        names = sa.type_coerce(column, sa.String)
        return sa.or_(sa.false(), *(names.contains(f" {reason} ") for reason in sorted(among)))


class MemberText(TypeDecorator[str]):
    """The one way in for a member's words, anything made from them, and reply tokens.

    No query compares, sorts or indexes such a column, because it may be stored encrypted.
    """

    impl = sa.Text
    cache_ok = True

    def process_bind_param(self, value: str | None, dialect: Dialect) -> str | None:
        return None if value is None else cipher_of(dialect).seal(storable(value))

    def process_result_value(self, value: str | None, dialect: Dialect) -> str | None:
        return None if value is None else cipher_of(dialect).unseal(value)


class MemberJson(TypeDecorator[Any]):
    """A value of this type, as JSON inside `MemberText`."""

    impl = MemberText
    cache_ok = True

    def __init__(self, kind: Any) -> None:
        super().__init__()
        self.kind = kind
        self._adapter = TypeAdapter(kind)

    def fits(self, text: str) -> bool:
        with suppress(ValidationError):
            self._adapter.validate_json(text)
            return True
        return False

    def process_bind_param(self, value: Any, dialect: Dialect) -> str | None:
        if value is None:
            return None
        # Pydantic's own encoder refuses half a surrogate pair, which `MemberText` would mend.
        return json.dumps(
            self._adapter.dump_python(value), ensure_ascii=False, default=datetime.isoformat
        )

    def process_result_value(self, value: str | None, dialect: Dialect) -> Any:
        try:
            return None if value is None else self._adapter.validate_json(value)
        except ValidationError:
            # It is damaged. `polquad doctor` names its row, and a list of things is left empty.
            return () if get_origin(self.kind) is tuple else None


def is_damaged(column: Column[Any], stored: object, dialect: Dialect) -> bool:
    """For a value of one of `text_columns`, as it is stored."""
    if stored is None:
        return False
    text = cipher_of(dialect).unseal(stored)
    return text == DAMAGED or (isinstance(column.type, MemberJson) and not column.type.fits(text))


def text_columns(table: Table) -> list[Column[object]]:
    """The columns that are stored through `MemberText`."""
    return [column for column in table.columns if isinstance(column.type, MemberText | MemberJson)]


def stored_texts(table: Table) -> sa.Select[*tuple[Any, ...]]:
    """Each row's id, and then its `text_columns` as they are stored."""
    texts = (sa.type_coerce(column, sa.Text) for column in text_columns(table))
    in_batches = sa.select(table.c.id, *texts).execution_options(yield_per=_ROWS_AT_ONCE)
    return in_batches.order_by(table.c.id)
