"""Where moderators will see a new case: on a card of its own, in a digest, or nowhere."""

from datetime import timedelta

from sqlmodel import Session

from core.cleaning import clean
from core.policy import Mode
from storage import communities, digests
from storage.columns import now
from storage.database import Database
from storage.tables import Case, ReviewStatus, RewriteState

# The span of the cap on cards, of the search for copies, and of one digest.
FLOOD_WINDOW = timedelta(hours=1)


def copy_hash(database: Database, text: str) -> str:
    """The same for texts that differ only in case, spacing, links and mentions."""
    return database.digest("copy", " ".join(clean(text).casefold().split()))


def place(session: Session, case: Case) -> None:
    policy = communities.policy_for(session, case.community, case.home_channel_id)
    if policy.mode is Mode.SHADOW:
        case.status, case.has_card = ReviewStatus.RECORDED, False
        return
    since = now() - FLOOD_WINDOW
    if original := digests.earlier_copy(session, case, since):
        case.has_card, case.digest_id = False, digests.for_case(session, original, since).id
        original.digest_id = original.digest_id or case.digest_id
        # A raid would otherwise be rewritten hundreds of times. A nudge needs its rewrite.
        if case.needs_rewrite and policy.mode is not Mode.NUDGE:
            case.rewrite_state = RewriteState.ON_REQUEST
    elif digests.cards_before(session, case, since) >= policy.cards_per_hour:
        case.has_card, case.digest_id = False, digests.for_case(session, case, since).id
