"""Decides where moderators see a case: on an urgent card, a card, an incident or a digest."""

from datetime import timedelta

from sqlmodel import Session

from bot.settings import Settings
from core.chat.policy import Mode, Policy
from core.clock import now
from core.scoring.reasons import OWN_CARD, URGENT
from core.scoring.sensitivity import is_for_the_digest
from storage.cases import cards, changes, incidents
from storage.cases.alarms import escalate
from storage.intake import pending
from storage.tables import Case, ReviewStatus, RewriteState

# A community is behind while this many other posts and rewrites are waiting.
BEHIND_FROM = 10
# The span of the cap on cards, of the search for copies, and of one digest.
FLOOD_WINDOW = timedelta(hours=1)


def place(session: Session, case: Case, policy: Policy) -> None:
    """For a new case. An urgent one always gets a card of its own."""
    since = now() - FLOOD_WINDOW
    incident = incidents.join(session, case, policy)
    original = cards.earlier_copy(session, case, since)
    is_digested = is_for_the_digest(case.reasons, policy)
    case.has_card = False
    if policy.mode is Mode.SHADOW:
        case.status = ReviewStatus.RECORDED
    elif case.is_no_offence:
        case.has_card = True
    elif incident:
        case.has_card = case.has(OWN_CARD) and not (original or is_digested)
    elif original or is_digested:
        case.digest_id = cards.digest_for(session, original or case, since).id
        if original and not original.is_no_offence:
            original.digest_id = original.digest_id or case.digest_id
        # A raid would otherwise be rewritten hundreds of times. A nudge needs its rewrite.
        if case.needs_rewrite and policy.mode is not Mode.NUDGE:
            case.rewrite_state = RewriteState.ON_REQUEST
    elif case.has(OWN_CARD) or cards.cards_before(session, case, since) < policy.cards_per_hour:
        case.has_card = True
    else:
        case.digest_id = cards.digest_for(session, case, since).id
    if case.has(URGENT):
        escalate(session, case, policy, is_new=True)


def defer_under_backlog(session: Session, new: Case, settings: Settings) -> None:
    if not new.needs_rewrite:
        return
    community = new.community
    rewrites = Case.count(session, community, Case.needs_rewrite)
    if settings.backlog_rewrites == "on_request":
        others = rewrites - 1 + pending.count_unscored(session, community)
        if others >= min(BEHIND_FROM, settings.backlog_limit):
            new.rewrite_state = RewriteState.DEFERRED
    elif rewrites > settings.backlog_limit:
        changes.defer_mildest(session, community, keep=settings.backlog_limit)
