"""The schema. A change here needs a migration in `storage/migrations/versions`."""

from storage.tables.audit import AuditEntry
from storage.tables.base import Table
from storage.tables.case import Case, PostState, ReviewStatus, RewriteState
from storage.tables.community import ChannelSettings, CommunitySettings
from storage.tables.counts import DailyCount, DailyUsage
from storage.tables.member import MemberChoice
from storage.tables.post import Outcome, PendingPost, Receipt
from storage.tables.request import Request, RequestState
from storage.tables.scores import CachedScore, Calibration, Secret

__all__ = [
    "AuditEntry",
    "CachedScore",
    "Calibration",
    "Case",
    "ChannelSettings",
    "CommunitySettings",
    "DailyCount",
    "DailyUsage",
    "MemberChoice",
    "Outcome",
    "PendingPost",
    "PostState",
    "Receipt",
    "Request",
    "RequestState",
    "ReviewStatus",
    "RewriteState",
    "Secret",
    "Table",
]
