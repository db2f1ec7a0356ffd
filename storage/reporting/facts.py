"""All that a report can see of cases: no author and no text.

The database groups them along one index, and hands over each column of a group as one string.
Fetching a row for each case would take several times as long.
"""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple, Self, TypeVar

import numpy as np
import sqlalchemy as sa
from sqlalchemy.ext.compiler import compiles
from sqlalchemy.sql.compiler import SQLCompiler
from sqlalchemy.sql.functions import FunctionElement
from sqlmodel import Session, col, func

from core.chat.message import Community
from core.scoring.reasons import Reasons
from storage.cases import CaseFilter
from storage.tables import (
    AppealState,
    Case,
    DismissReason,
    Origin,
    PostState,
    ReviewStatus,
    RewriteState,
)
from storage.tables.case import KIND_COLUMNS

K = TypeVar("K", bound=Hashable)

# Coordinates travel as whole numbers, which are quick to write and read back exactly.
_SCALE = 2.0**56
_NULL = -(2**62)


class Kind(NamedTuple):
    """Some cases that are alike in `KIND_COLUMNS`."""

    number: int
    status: ReviewStatus
    origin: Origin
    post_state: PostState
    reasons: Reasons
    is_scored: bool
    political: bool | None
    dismiss_reason: DismissReason | None
    appeal_state: AppealState | None
    rewrite_state: RewriteState
    is_open: bool
    cases: int
    suggestions: int
    edits_after_suggestions: int


@dataclass(frozen=True)
class Facts:
    kinds: list[Kind]
    # How many kinds were read, and an entry for each of their cases, oldest first.
    _read: int
    _columns: dict[str, np.ndarray]

    def where(self, is_wanted: Callable[[Kind], object]) -> Self:
        return replace(self, kinds=list(filter(is_wanted, self.kinds)))

    def __len__(self) -> int:
        return sum(kind.cases for kind in self.kinds)

    def count(self, keys_of: Callable[[Kind], Iterable[K | None]]) -> Counter[K]:
        """How many cases have each key."""
        counts: Counter[K] = Counter()
        for kind in self.kinds:
            for key in filter(None, keys_of(kind)):
                counts[key] += kind.cases
        return counts

    @property
    def sent_at(self) -> np.ndarray:
        """In seconds since the epoch."""
        return np.asarray(self._column("sent_at") // 1000)

    @property
    def waits_seconds(self) -> np.ndarray:
        """Of those that have a time of decision."""
        waits = self._column("wait")
        return np.asarray(waits[waits != _NULL] / 1000)

    @property
    def posts(self) -> np.ndarray:
        """A row of x and y for each."""
        return self._places("x", "y")

    @property
    def rewrites(self) -> np.ndarray:
        """Like `posts`, with NaN where there is none."""
        return self._places("rewrite_x", "rewrite_y")

    def distinct(self) -> Self:
        """A flood that was decided at a stroke is left with its first copy."""
        judgements = self._column("judgement")
        order = np.argsort(judgements)
        starts = np.flatnonzero(np.diff(judgements[order], prepend=_NULL))
        kept = self._chosen[np.sort(np.minimum.reduceat(order, starts))]
        left = np.bincount(self._columns["kind"][kept], minlength=self._read).tolist()
        kinds = [it._replace(cases=left[it.number]) for it in self.kinds]
        return replace(self, kinds=kinds, _columns={n: it[kept] for n, it in self._columns.items()})

    def are(self, is_wanted: Callable[[Kind], object]) -> np.ndarray:
        """For each case, whether its kind is wanted."""
        return self.where(is_wanted)._is_chosen.take(self._chosen)

    @property
    def _is_chosen(self) -> np.ndarray:
        chosen = np.zeros(self._read, bool)
        chosen[[it.number for it in self.kinds]] = True
        return chosen.take(self._columns["kind"])

    @cached_property
    def _chosen(self) -> np.ndarray:
        return np.flatnonzero(self._is_chosen)

    def _column(self, name: str) -> np.ndarray:
        return self._columns[name].take(self._chosen)

    def _places(self, *names: str) -> np.ndarray:
        scaled = np.column_stack([self._column(name) for name in names])
        return np.where(scaled == _NULL, np.nan, scaled / _SCALE)


NO_FACTS = Facts([], 0, {})


class _Milliseconds(FunctionElement[int]):
    """Since the epoch. SQLAlchemy's `extract` is slow on SQLite, and drops a second's parts."""

    type = sa.BigInteger()
    inherit_cache = True


@compiles(_Milliseconds)
def _in_sql(element: _Milliseconds, compiler: SQLCompiler, **options: Any) -> str:
    moment = compiler.process(element.clauses, **options)
    if compiler.dialect.name == "sqlite":
        return f"CAST((julianday({moment}) - 2440587.5) * 86400000 + 0.5 AS BIGINT)"
    return f"CAST(extract(epoch FROM {moment}) * 1000 AS BIGINT)"


def _scaled(coordinate: Any) -> sa.ColumnElement[int]:
    return sa.cast(coordinate * _SCALE, sa.BigInteger)


def _text(value: Any) -> sa.ColumnElement[str]:
    return sa.cast(value, sa.Text)


_OF_POSTS = {"id": col(Case.id), "x": _scaled(Case.x), "y": _scaled(Case.y)}
_OF_CASES = _OF_POSTS | {
    "rewrite_x": _scaled(Case.rewrite_x),
    "rewrite_y": _scaled(Case.rewrite_y),
    "sent_at": _Milliseconds(Case.sent_at),
    "wait": _Milliseconds(Case.decided_at) - _Milliseconds(Case.opened_at),
}
# Once the text has expired, copies are known by their score and the second of their decision.
_SECOND = func.substr(func.coalesce(_text(Case.decided_at), ""), 1, len("2000-01-01 00:00:00"))
_TEXT = func.coalesce(Case.text_hash, _text(_OF_POSTS["x"]) + " " + _text(_OF_POSTS["y"]) + _SECOND)


def case_facts(
    session: Session, community: Community, matching: CaseFilter, *, in_full: bool = True
) -> Facts:
    """Only `in_full` has times and rewrites."""
    numbers = _OF_CASES if in_full else _OF_POSTS
    listed = [_TEXT, *(_text(func.coalesce(it, _NULL)) for it in numbers.values())]
    kind = [getattr(Case, name) for name in KIND_COLUMNS]
    grouped = sa.select(
        *kind,
        Case.is_open,
        func.count(),
        func.count(col(Case.suggested_at)),
        func.count().filter(col(Case.edited_at) > col(Case.suggested_at)),
        *(func.aggregate_strings(it, ",") for it in listed),
    ).where(Case.belongs_to(community), *matching.conditions())
    rows = session.connection().execute(grouped.group_by(*kind).order_by(*kind)).all()
    kinds = [Kind(number, *row[: -len(listed)]) for number, row in enumerate(rows)]
    texts, *lists = (",".join(row[place] for row in rows) for place in range(-len(listed), 0))
    columns = {
        name: np.fromstring(it, np.int64, sep=",") for name, it in zip(numbers, lists, strict=True)
    }
    of_case = columns["kind"] = np.arange(len(kinds)).repeat([it.cases for it in kinds])
    statuses = np.array([hash(it.status) for it in kinds], np.int64)[of_case]
    columns["judgement"] = statuses ^ np.fromiter(
        map(hash, texts.split(",")), np.int64, len(of_case)
    )
    order = np.argsort(columns.pop("id"))
    return Facts(kinds, len(kinds), {name: values[order] for name, values in columns.items()})
