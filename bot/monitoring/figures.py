"""What the database says about the whole installation. Nothing here names a community."""

from collections import Counter
from dataclasses import dataclass
from datetime import timedelta

from sqlmodel import Session

from storage import notices, spending, workers
from storage.backlog import Backlog, overall_backlog
from storage.columns import now
from storage.overall_counts import messages_in_chat
from storage.tables import Outcome
from storage.tables.limits import Topic


@dataclass(frozen=True)
class Figures:
    messages: Counter[Outcome]
    backlog: Backlog
    spent: spending.Spent
    incidents: Counter[Topic]
    processes: int


def read_figures(session: Session) -> Figures:
    return Figures(
        messages=messages_in_chat(session),
        backlog=overall_backlog(session, failed_since=now() - timedelta(days=1)),
        spent=spending.overall_today(session),
        incidents=notices.open_counts(session),
        # SQLite keeps no heartbeats, and has one process.
        processes=len(workers.alive(session)) or 1,
    )
