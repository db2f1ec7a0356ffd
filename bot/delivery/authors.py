"""Direct messages to a post's author. Each is claimed before it is sent, so none goes twice."""

import logging
from contextlib import suppress

from sqlmodel import Session

from bot.chat.authors.suggestion_cards import outcome_card, suggestion_card
from core.errors import PlatformError, RefusedError
from core.message import Community, MessageRef
from core.platform import Platform
from storage import cases, suggestions
from storage.database import Database
from storage.tables import Case

log = logging.getLogger(__name__)


async def send_suggestion(database: Database, platform: Platform, claimed: Case) -> Case:
    """Return the case as it then stands. Whatever happens, the inbox has the suggestion."""
    assert claimed.author_id, "only a case with an author can be claimed"
    card = suggestion_card(claimed)
    try:
        direct = await platform.send_direct(claimed.community, claimed.author_id, card)
    except RefusedError:
        direct = None
    except PlatformError as error:
        log.warning("The suggestion for case %d may not have arrived. %s", claimed.id, error)
        return claimed
    return await database.write(suggestions.record_send, claimed, direct) or claimed


async def deliver_to_author(
    database: Database, platform: Platform, community: Community, case_id: int
) -> Case | None:
    """Do what the case owes its author, and return it as it then stands."""
    case, must_suggest, must_tell = await database.write(_claim, community, case_id)
    if case is None:
        return None
    if must_suggest:
        case = await send_suggestion(database, platform, case)
    if must_tell and case.author_id:
        # A changed message makes no sound, so the outcome is a new one.
        with suppress(RefusedError):
            await platform.send_direct(community, case.author_id, outcome_card(case))
    if case.direct_channel_id and case.direct_id and case.version > case.direct_version:
        with suppress(RefusedError):
            direct = MessageRef(community, case.direct_channel_id, case.direct_id)
            await platform.update(direct, suggestion_card(case))
        await database.write(suggestions.record_update, case)
        if case.is_anonymous:
            # The conversation's id had to outlive the erasure, and its emptying of the WAL.
            await database.flush_log()
    return await database.read(cases.get, community, case_id)


def _claim(session: Session, community: Community, case_id: int) -> tuple[Case | None, bool, bool]:
    case = cases.get(session, community, case_id)
    if case is None:
        return None, False, False
    return case, suggestions.claim(session, case), suggestions.claim_outcome(session, case)
