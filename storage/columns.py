"""Column types. All of them work on SQLite and on PostgreSQL."""

import json
import re
from datetime import UTC, datetime
from enum import StrEnum
from typing import Any

from pydantic import TypeAdapter
from sqlalchemy import BigInteger, DateTime, Dialect, Enum, Integer, Text, TypeDecorator

from storage.cipher import cipher_of

# SQLite numbers rows by itself only in a column declared INTEGER.
RowId = BigInteger().with_variant(Integer(), "sqlite")
# PostgreSQL refuses NUL, and UTF-8 has no form for half a surrogate pair.
_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")


def now() -> datetime:
    return datetime.now(UTC)


def storable(text: str) -> str:
    return _UNSTORABLE.sub("\ufffd", text)


def one_of(choices: type[StrEnum]) -> Enum:
    """Store an enum's values as text, so that a new member needs no migration."""
    return Enum(
        choices, native_enum=False, length=32, values_callable=lambda kind: [m.value for m in kind]
    )


class Moment(TypeDecorator[datetime]):
    """An instant, in UTC. SQLite would drop the zone without converting."""

    impl = DateTime(timezone=True)
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value.astimezone(UTC) if value else None

    def process_result_value(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value.replace(tzinfo=value.tzinfo or UTC).astimezone(UTC) if value else None


class MemberText(TypeDecorator[str]):
    """The one way in for a member's words, anything made from them, and reply tokens.

    No query compares, sorts or indexes such a column, because it may be stored encrypted.
    """

    impl = Text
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

    def process_bind_param(self, value: Any, dialect: Dialect) -> str | None:
        if value is None:
            return None
        # Pydantic's own encoder refuses half a surrogate pair, which `MemberText` would mend.
        return json.dumps(self._adapter.dump_python(value), ensure_ascii=False)

    def process_result_value(self, value: str | None, dialect: Dialect) -> Any:
        return None if value is None else self._adapter.validate_json(value)
