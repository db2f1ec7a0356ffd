"""The schema. A change here needs a migration in `storage/migrations/versions`."""

# Every import here is an export.
# ruff: noqa: F401
# mypy: implicit-reexport

from storage.tables.actions import LIFTED_BY, SANCTIONS, Act, ActedOn, Action, KeptSanction
from storage.tables.base import (
    ALLOWED_TEXT_LIFETIME,
    AUDIT_LIFETIME,
    CACHE_LIFETIME,
    EVIDENCE_LIFETIME,
    NOTICE_LIFETIME,
    PENDING_LIFETIME,
    RECEIPT_LIFETIME,
    REMOVAL_GRACE,
    REQUEST_LIFETIME,
    CommunityData,
    Numbered,
    Posted,
    Table,
    Versioned,
)
from storage.tables.case import Case
from storage.tables.case.delivery import SuggestionState
from storage.tables.case.post import PostState
from storage.tables.case.review import LIVE, AppealState, DismissReason, ReviewStatus
from storage.tables.case.rewrite import UNTIL_ASKED, RewriteState
from storage.tables.case.verdict import Origin, origin_of
from storage.tables.communities import (
    AllowedText,
    AuditEntry,
    ChannelSettings,
    CommunitySettings,
    MemberChoice,
    Notice,
    ThrottledUse,
    Topic,
)
from storage.tables.digests import Digest
from storage.tables.installation import (
    CachedScore,
    Calibration,
    DailySpending,
    Secret,
    SignIn,
    WorkerRow,
)
from storage.tables.intake import DailyCount, Outcome, PendingPost, Pointer, PostData, Receipt
from storage.tables.reporting import ChannelName, DailyUsage, ExpiredRequests, WeeklyReport
from storage.tables.requests import (
    ExplanationState,
    LensRequest,
    LensState,
    PostingState,
    Request,
    RequestState,
)
