"""Results written down as they come, so that an interrupted run resumes."""

import hashlib
import json
from contextlib import suppress
from pathlib import Path
from typing import Generic, TypeVar

from pydantic import TypeAdapter

from core.errors import InputError

T = TypeVar("T")


class Journal(Generic[T]):
    """A JSON Lines file of values, each under a hash of all that it depends on."""

    def __init__(self, path: Path, kind: type[T]) -> None:
        self._path = path
        self._adapter = TypeAdapter(kind)
        self._values: dict[str, T] = {}
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.touch()
            content = path.read_bytes()
        except OSError as error:
            raise InputError(f"Cannot keep results in {path.parent}: {error.strerror}.") from None
        self._is_torn = bool(content) and not content.endswith(b"\n")
        for line in content.splitlines():
            # A line cut short by a crash is just work to do again.
            with suppress(ValueError, KeyError, TypeError):
                entry = json.loads(line)
                self._values[entry["key"]] = self._adapter.validate_python(entry["value"])

    def get(self, key: object) -> T | None:
        return self._values.get(_digest(key))

    def add(self, key: object, value: T) -> T:
        entry = {"key": _digest(key), "value": self._adapter.dump_python(value, mode="json")}
        with self._path.open("a", encoding="utf-8") as file:
            file.write("\n" * self._is_torn + json.dumps(entry) + "\n")
        self._is_torn = False
        self._values[_digest(key)] = value
        return value


def _digest(key: object) -> str:
    return hashlib.sha256(json.dumps(key).encode()).hexdigest()[:24]
