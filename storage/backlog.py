"""How much of a community's work is waiting, and how much has failed."""

from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import ColumnElement, func
from sqlmodel import Session, col, select

from core.message import Community
from storage.lifetimes import PENDING_LIFETIME
from storage.tables import Case, PendingPost, PostState, Request, ReviewStatus, RewriteState
from storage.tables.base import CommunityData
from storage.tables.case import LIVE
from storage.tables.request import UNFINISHED


@dataclass(frozen=True)
class Backlog:
    unscored: int
    oldest_unscored_at: datetime | None
    rewrites: int
    requests: int
    cards: int
    open_cases: int
    failed_scores: int
    failed_rewrites: int
    refused_cards: int


def backlog(session: Session, community: Community, *, failed_since: datetime) -> Backlog:
    def count(table: type[CommunityData], *conditions: ColumnElement[bool]) -> int:
        rows = select(func.count()).select_from(table)
        return session.exec(rows.where(table.belongs_to(community), *conditions)).one()

    unscored = col(PendingPost.failure).is_(None)
    first_expiry = session.exec(
        select(func.min(PendingPost.expires_at)).where(PendingPost.belongs_to(community), unscored)
    ).first()
    standing = col(Case.post_state) == PostState.FLAGGED
    return Backlog(
        unscored=count(PendingPost, unscored),
        oldest_unscored_at=first_expiry - PENDING_LIFETIME if first_expiry else None,
        rewrites=count(
            Case,
            standing,
            col(Case.status).in_(LIVE),
            col(Case.text).is_not(None),
            col(Case.rewrite_state) == RewriteState.WAITING,
        ),
        requests=count(Request, col(Request.state).in_(UNFINISHED)),
        cards=count(Case, col(Case.version) > col(Case.shown_version)),
        open_cases=count(Case, standing, col(Case.status) == ReviewStatus.OPEN),
        failed_scores=count(
            PendingPost, ~unscored, col(PendingPost.expires_at) >= failed_since + PENDING_LIFETIME
        ),
        failed_rewrites=count(
            Case,
            col(Case.rewrite_state) == RewriteState.FAILED,
            col(Case.opened_at) >= failed_since,
        ),
        refused_cards=count(Case, col(Case.card_retry_at).is_not(None)),
    )
