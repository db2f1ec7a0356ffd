"""Gives a grave case the card and the ping that it calls for."""

from datetime import timedelta

from sqlmodel import Session

from core.chat.policy import Policy
from core.scoring.reasons import OWN_CARD, URGENT
from core.scoring.sensitivity import is_for_the_digest
from storage.cases import incidents
from storage.communities import members
from storage.communities.members import Limit
from storage.tables import Case, ReviewStatus

# More than one, so that a false alarm does not silence the threat after it.
_PINGS_IN_A_COOLDOWN = 3


def escalate(session: Session, case: Case, policy: Policy, *, is_new: bool = False) -> None:
    """For a case whose words or reasons are new."""
    if case.is_no_offence:
        incidents.leave(session, case)
    if case.has(URGENT) and case.status is ReviewStatus.RECORDED and policy.threats_in_shadow:
        case.status = ReviewStatus.OPEN
    is_due_a_card = case.has(OWN_CARD) and not is_for_the_digest(case.reasons, policy)
    if not is_due_a_card or case.status is not ReviewStatus.OPEN:
        return
    if case.has(URGENT):
        is_ping_owed = case.may_ping and (case.owes_alarm or case.card_id is None)
        case.owes_alarm = case.has_card and not is_new
        cooldown = Limit(
            "ping", _PINGS_IN_A_COOLDOWN, timedelta(minutes=policy.ping_cooldown_minutes)
        )
        case.may_ping = is_ping_owed or (
            bool(policy.threat_groups)
            and members.count_use(session, case.community, cooldown.name, cooldown) is None
        )
    case.has_card = True
