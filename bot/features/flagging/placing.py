"""Decides where moderators see a case: on an urgent card, a card, an incident or a digest."""

from datetime import timedelta

from sqlmodel import Session

from core.chat.policy import Mode, Policy
from core.clock import now
from storage.cases import cards, incidents
from storage.communities import members
from storage.communities.members import Limit
from storage.tables import Case, Origin, ReviewStatus, RewriteState

# The span of the cap on cards, of the search for copies, and of one digest.
FLOOD_WINDOW = timedelta(hours=1)


def place(session: Session, case: Case, policy: Policy) -> None:
    """For a new case. A threat always gets a card of its own, and so does any new abuse."""
    since = now() - FLOOD_WINDOW
    incident = incidents.join(session, case, policy)
    original = cards.earlier_copy(session, case, since)
    case.has_card = False
    if policy.mode is Mode.SHADOW:
        case.status = ReviewStatus.RECORDED
    elif incident:
        case.has_card = case.abusive and not original
    elif original:
        case.digest_id = cards.digest_for(session, original, since).id
        original.digest_id = original.digest_id or case.digest_id
        # A raid would otherwise be rewritten hundreds of times. A nudge needs its rewrite.
        if case.needs_rewrite and policy.mode is not Mode.NUDGE:
            case.rewrite_state = RewriteState.ON_REQUEST
    elif case.abusive or cards.cards_before(session, case, since) < policy.cards_per_hour:
        case.has_card = True
    else:
        case.digest_id = cards.digest_for(session, case, since).id
    if case.origin is Origin.PHRASE and case.needs_rewrite:
        case.rewrite_state = RewriteState.ON_REQUEST
    if case.threat:
        escalate(session, case, policy, is_new=True)


def escalate(session: Session, case: Case, policy: Policy, *, is_new: bool = False) -> None:
    """For a case whose words are new: give abuse a card, and sound the alarm for a threat."""
    if case.threat and case.status is ReviewStatus.RECORDED and policy.threats_in_shadow:
        case.status = ReviewStatus.OPEN
    if not case.abusive or case.status is not ReviewStatus.OPEN:
        return
    if case.threat:
        case.owes_alarm = case.has_card and not is_new
        cooldown = Limit("ping", 1, timedelta(minutes=policy.ping_cooldown_minutes))
        case.may_ping = bool(policy.threat_groups) and (
            members.count_use(session, case.community, cooldown.name, cooldown) is None
        )
    case.has_card = True
