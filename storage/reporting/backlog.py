"""How much work is waiting, and how much has failed or been given up."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime

import sqlalchemy as sa
from sqlalchemy import ColumnElement, ColumnExpressionArgument, func
from sqlmodel import Session, col, select

from core.chat.message import FILE_PLATFORM, Community
from storage.tables import (
    PENDING_LIFETIME,
    AuditEntry,
    Case,
    CommunityData,
    ExpiredRequests,
    Notice,
    PendingPost,
    Request,
    RewriteState,
    Topic,
)

_Scope = Callable[[type[CommunityData]], ColumnElement[bool]]


@dataclass(frozen=True)
class Backlog:
    unscored: int
    oldest_unscored_at: datetime | None
    rewrites: int
    deferred_rewrites: int
    requests: int
    cards: int
    open_cases: int
    refused_cards: int
    # The rest are counted from `failed_since`.
    failed_scores: int
    failed_rewrites: int
    shed: int
    expired_requests: int


def backlog(session: Session, community: Community, *, failed_since: datetime) -> Backlog:
    return _backlog(session, lambda table: table.belongs_to(community), failed_since)


def overall_backlog(session: Session, *, failed_since: datetime) -> Backlog:
    """Of every community in chat. A scanned file's rows wait for no job."""
    return _backlog(session, _in_chat, failed_since)


def _in_chat(table: type[CommunityData]) -> ColumnElement[bool]:
    return col(table.platform) != FILE_PLATFORM


def _backlog(session: Session, within: _Scope, failed_since: datetime) -> Backlog:
    def count(table: type[CommunityData], *conditions: ColumnExpressionArgument[bool]) -> int:
        rows = select(func.count()).select_from(table)
        return session.exec(rows.where(within(table), *conditions)).one()

    def total(column: int, *conditions: ColumnExpressionArgument[bool]) -> int:
        return int(session.exec(select(func.sum(column)).where(*conditions)).one() or 0)

    unscored = PendingPost.needs_score
    first_expiry = session.exec(
        select(func.min(PendingPost.expires_at)).where(within(PendingPost), unscored)
    ).first()
    rewrite_state = col(Case.rewrite_state)
    kinds = (
        Case.is_live & (rewrite_state == RewriteState.WAITING),
        Case.is_live & (rewrite_state == RewriteState.DEFERRED),
        col(Case.version) > col(Case.shown_version),
        Case.is_open,
        col(Case.card_retry_at).is_not(None),
        (rewrite_state == RewriteState.FAILED) & (col(Case.opened_at) >= failed_since),
    )
    in_one_pass = sa.select(*(func.count(col(Case.id)).filter(it) for it in kinds)).where(
        within(Case)
    )
    counts: list[int] = list(session.connection().execute(in_one_pass).one())
    rewrites, deferred, cards, open_cases, refused, failed = counts
    return Backlog(
        unscored=count(PendingPost, unscored),
        oldest_unscored_at=first_expiry - PENDING_LIFETIME if first_expiry else None,
        rewrites=rewrites,
        deferred_rewrites=deferred,
        requests=count(Request, ~Request.is_finished),
        cards=cards,
        open_cases=open_cases,
        refused_cards=refused,
        failed_scores=count(
            PendingPost, ~unscored, col(PendingPost.expires_at) >= failed_since + PENDING_LIFETIME
        ),
        failed_rewrites=failed,
        # The daily counts go by the day that a post was sent, which is long past if it expired.
        shed=total(
            Notice.losses,
            within(Notice),
            col(Notice.topic) == Topic.SHEDDING,
            col(Notice.ends_at) >= failed_since,
        ),
        expired_requests=total(
            ExpiredRequests.requests,
            within(ExpiredRequests),
            col(ExpiredRequests.day) >= failed_since.date(),
        ),
    )


def latest_change(session: Session, community: Community, case_id: int) -> str:
    """It differs after a new case, a decision, or any change to this case."""
    newest = (
        session.exec(select(func.max(table.id)).where(table.belongs_to(community))).one()
        for table in (Case, AuditEntry)
    )
    shown = select(Case.version).where(Case.belongs_to(community), Case.id == case_id)
    return ".".join(map(str, (*newest, session.exec(shown).first())))
