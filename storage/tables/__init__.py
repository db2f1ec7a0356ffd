"""The schema. A change here needs a migration in `storage/migrations/versions`."""

from storage.tables import lens, limits, worker
from storage.tables.audit import AuditEntry
from storage.tables.base import Table
from storage.tables.case import (
    AppealState,
    Case,
    DismissReason,
    Origin,
    PostState,
    ReviewStatus,
    RewriteState,
    SuggestionState,
)
from storage.tables.community import ChannelSettings, CommunitySettings
from storage.tables.counts import DailyCount, DailyUsage
from storage.tables.digest import Digest
from storage.tables.member import MemberChoice
from storage.tables.post import Outcome, PendingPost, Receipt
from storage.tables.report import ChannelName, WeeklyReport
from storage.tables.request import PostingState, Request, RequestState
from storage.tables.scores import CachedScore, Calibration, Secret
from storage.tables.throttle import ThrottledUse

__all__ = [
    "AppealState",
    "AuditEntry",
    "CachedScore",
    "Calibration",
    "Case",
    "ChannelName",
    "ChannelSettings",
    "CommunitySettings",
    "DailyCount",
    "DailyUsage",
    "Digest",
    "DismissReason",
    "MemberChoice",
    "Origin",
    "Outcome",
    "PendingPost",
    "PostState",
    "PostingState",
    "Receipt",
    "Request",
    "RequestState",
    "ReviewStatus",
    "RewriteState",
    "Secret",
    "SuggestionState",
    "Table",
    "ThrottledUse",
    "WeeklyReport",
    "lens",
    "limits",
    "worker",
]
