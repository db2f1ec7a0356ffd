"""All that a report can see of cases: no author and no text.

The database groups and counts them along one index. What a median or the compass needs of each
case comes as one string for each column of a group, since a row each takes several times as long.
"""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple, Self, TypeVar

import numpy as np
import sqlalchemy as sa
from sqlmodel import Session, col, func

from core.chat.message import Community
from core.scoring.reasons import Reasons
from storage.cases import CaseFilter
from storage.columns import Moment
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

_SECOND = 10**6
# A position travels as one whole number: x and then y in 32 bits each, in steps of 1 / _SCALE.
_SCALE = 2.0**26
_NOWHERE = -(2**62)
# In the form in which SQLite stores a moment.
_NEVER = "0001-01-01 00:00:00.000000"
_LARGE_PRIME = 1_000_000_000_039


class Kind(NamedTuple):
    """Some cases that are alike in `KIND_COLUMNS`."""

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
    suggestions: int
    edits_after_suggestions: int
    # Where each of them is in the columns of `Facts`.
    places: np.ndarray


@dataclass(frozen=True)
class Facts:
    kinds: list[Kind]
    # An entry for each case that was read.
    _columns: dict[str, np.ndarray]

    def where(self, is_wanted: Callable[[Kind], object]) -> Self:
        return replace(self, kinds=list(filter(is_wanted, self.kinds)))

    def __len__(self) -> int:
        return sum(len(kind.places) for kind in self.kinds)

    def count(self, keys_of: Callable[[Kind], Iterable[K | None]]) -> Counter[K]:
        """How many cases have each key."""
        counts: Counter[K] = Counter()
        for kind in self.kinds:
            for key in filter(None, keys_of(kind)):
                counts[key] += len(kind.places)
        return counts

    def are(self, is_wanted: Callable[[Kind], bool]) -> np.ndarray:
        """For each case, whether its kind is wanted."""
        wanted = np.fromiter(map(is_wanted, self.kinds), bool)
        return wanted.repeat([len(kind.places) for kind in self.kinds])

    @property
    def sent_at(self) -> np.ndarray:
        """In seconds since the epoch."""
        return np.asarray(self._column("sent") // _SECOND)

    @property
    def waits_seconds(self) -> np.ndarray:
        """Of those that have a time of decision."""
        decided = self._column("decided")
        return np.asarray((decided - self._column("opened"))[decided > 0] / _SECOND)

    @property
    def posts(self) -> np.ndarray:
        """A row of x and y for each."""
        return _unpacked(self._column("post"))

    @property
    def moves(self) -> np.ndarray:
        """For each post that has a rewrite: its x and y, and then the rewrite's."""
        posts, rewrites = self._column("post"), self._column("rewrite")
        is_rewritten = rewrites != _NOWHERE
        return _unpacked(posts[is_rewritten], rewrites[is_rewritten])

    def distinct(self) -> Self:
        """A flood that was decided at a stroke is left with its first copy."""
        judgements = self._column("judgement")
        ranked = np.sort(judgements)
        copies = self._places[np.isin(judgements, ranked[1:][ranked[1:] == ranked[:-1]])]
        copies = copies[np.argsort(self._columns["opened"][copies], kind="stable")]
        _, firsts = np.unique(self._columns["judgement"][copies], return_index=True)
        is_kept = np.ones(len(self._columns["judgement"]), bool)
        is_kept[np.delete(copies, firsts)] = False
        kinds = [it._replace(places=it.places[is_kept[it.places]]) for it in self.kinds]
        return replace(self, kinds=kinds)

    @cached_property
    def _places(self) -> np.ndarray:
        return np.concatenate([np.arange(0), *(kind.places for kind in self.kinds)])

    def _column(self, name: str) -> np.ndarray:
        return self._columns[name].take(self._places)


NO_FACTS = Facts([], {})


def _packed(x: Any, y: Any) -> sa.ColumnElement[int]:
    across, up = (sa.cast(it * _SCALE, sa.BigInteger) for it in (x, y))
    return across * 2**32 + up


def _unpacked(*columns: np.ndarray) -> np.ndarray:
    """A row for each case, with an x and a y from each column."""
    halves = [half for it in columns for half in ((it + 2**31) >> 32, it.astype(np.int32))]
    return np.array(halves).T / _SCALE


def _numbers(listed: str) -> np.ndarray:
    return np.fromstring(listed, np.int64, sep=",")


def _hashes(listed: str) -> np.ndarray:
    """0 for an empty text."""
    return np.fromiter(map(hash, listed.split(",")[:-1]), np.int64)


def _microseconds(listed: str) -> np.ndarray:
    """Since the epoch. SQLite reads dates slowly, and NumPy crashes on a damaged one."""
    characters = np.frombuffer(listed.encode("ascii", "replace"), np.uint8)
    digits = characters.reshape(-1, len(_NEVER) + 1).T.copy() - ord("0")

    def number(start: int, stop: int) -> np.ndarray:
        total: np.ndarray = digits[start].astype(np.int32)
        for digit in digits[start + 1 : stop]:
            total = 10 * total + digit
        return total

    months = (12 * (number(0, 4) - 1970) + number(5, 7) - 1).astype("datetime64[M]")
    days = months.astype("datetime64[D]").astype(np.int64) + number(8, 10) - 1
    seconds = (60 * number(11, 13) + number(14, 16)) * 60 + number(17, 19)
    return np.asarray((86_400 * days + seconds) * _SECOND + number(20, 26))


# For each column: its value, what stands in for null, and what reads a list of them.
_OF_RULINGS: dict[str, tuple[Any, object, Callable[[str], np.ndarray]]] = {
    "text": (Case.text_hash, "", _hashes),
    "post": (_packed(Case.x, Case.y), _NOWHERE, _numbers),
    "opened": (Case.opened_at, _NEVER, _microseconds),
    "decided": (Case.decided_at, _NEVER, _microseconds),
}
_IN_FULL = _OF_RULINGS | {
    "sent": (Case.sent_at, _NEVER, _microseconds),
    "rewrite": (_packed(Case.rewrite_x, Case.rewrite_y), _NOWHERE, _numbers),
}


def _listed(session: Session, value: Any, null: object) -> sa.ColumnElement[str]:
    """A group's values, with commas between them."""
    if session.get_bind().dialect.name == "sqlite":
        return func.group_concat(func.coalesce(value, sa.literal(null)))
    if isinstance(value.type, Moment):
        value = func.to_char(func.timezone("UTC", value), "YYYY-MM-DD HH24:MI:SS.US")
    return func.aggregate_strings(func.coalesce(sa.cast(value, sa.Text), str(null)), ",")


def case_facts(
    session: Session, community: Community, matching: CaseFilter, *, in_full: bool = True
) -> Facts:
    """Only `in_full` has `sent_at` and `moves`."""
    wanted = _IN_FULL if in_full else _OF_RULINGS
    kind = [getattr(Case, name) for name in KIND_COLUMNS]
    is_suggested = col(Case.suggested_at).is_not(None)
    totals = (
        func.count().filter(is_suggested),
        func.count().filter(is_suggested, col(Case.edited_at) > col(Case.suggested_at)),
        func.count(),
    )
    lists = (_listed(session, value, null) for value, null, _ in wanted.values())
    grouped = sa.select(*kind, Case.is_open, *totals, *lists).group_by(*kind).order_by(*kind)
    rows = session.connection().execute(
        grouped.where(Case.belongs_to(community), *matching.conditions())
    )
    kinds, listed, start = [], [], 0
    for row in rows:
        *figures, cases = row[: -len(wanted)]
        kinds.append(Kind._make([*figures, np.arange(start, start + cases)]))
        listed.append(row[-len(wanted) :])
        start += cases
    columns = {
        name: read(",".join([*(each[place] for each in listed), ""]))
        for place, (name, (*_, read)) in enumerate(wanted.items())
    }
    return Facts(kinds, columns | {"judgement": _judgements(kinds, columns)})


def _judgements(kinds: list[Kind], columns: dict[str, np.ndarray]) -> np.ndarray:
    """A number that the copies of a text share, if they have the same status."""
    statuses = np.array([hash(it.status) for it in kinds], np.int64)
    # Once the text has expired, copies are known by their score and the second of their decision.
    scores = columns["post"] * _LARGE_PRIME + columns["decided"] // _SECOND
    texts = np.where(columns["text"], columns["text"], scores)
    return np.asarray(texts ^ statuses.repeat([len(it.places) for it in kinds]))
