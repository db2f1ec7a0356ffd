"""What an author is sent about their case. It names no quadrant, moderator or reporter."""

import logging
from collections.abc import Callable
from contextlib import suppress

from sqlmodel import Session

from bot import wording as shared
from bot.chat import sections as shared_sections
from bot.chat.delivery import at_most_once
from bot.chat.routes import Control, direct_control_id
from bot.features.authors import wording
from bot.jobs.tasks import JobContext
from core.card import Button, Card, ChannelLink, Link, Paragraph, Quote, Section, Span, paragraph
from core.errors import PlatformError, RefusedError
from core.message import MessageRef
from core.platform import Platform
from storage import cases
from storage.cases import suggestions
from storage.db.database import Database
from storage.tables import AppealState, Case, Origin, PostState, ReviewStatus

log = logging.getLogger(__name__)


def suggestion_card(case: Case) -> Card:
    if case.text is None or case.suggestion_text is None:
        return Card(wording.SUGGESTION_TITLE, (paragraph(wording.SUGGESTION_ERASED),))
    cause = wording.WHY_REPORTED if case.origin is Origin.REPORT else wording.WHY_FLAGGED
    sender = wording.WHY_NUDGE if case.is_nudge else wording.WHY_MODERATOR
    sections: list[Section] = [
        _where(case),
        shared_sections.highlighted(wording.YOUR_POST, case.text, case.shown_explanation),
        Quote(wording.SUGGESTED_WORDING, case.suggestion_text),
        paragraph(cause + sender, heading=wording.WHY),
    ]
    if explanation := case.shown_explanation:
        sections += shared_sections.why(case.text, explanation, heading=wording.HOW_IT_READS)
    if case.appeal_state:
        sections.append(paragraph(wording.APPEALS[case.appeal_state], heading=wording.APPEAL_TITLE))
    elif change := _change(case):
        sections.append(paragraph(change))
    appeal = Button(
        direct_control_id(Control.APPEAL, case.community, case.id), wording.APPEAL_BUTTON
    )
    return Card(
        wording.SUGGESTION_TITLE,
        tuple(sections),
        footer=wording.SUGGESTION_FOOTER,
        buttons=(appeal,) if case.may_be_appealed else (),
    )


def outcome_card(case: Case) -> Card:
    """It quotes nothing, since erasure could not reach it."""
    outcome = wording.APPEALS[case.appeal_state or AppealState.OPEN]
    return Card(wording.APPEAL_TITLE, (paragraph(outcome), _where(case)))


def _where(case: Case) -> Paragraph:
    spans: list[Span] = [wording.POSTED_IN, ChannelLink(case.channel_id), "."]
    if case.link and case.post_state is not PostState.DELETED:
        spans += [" ", Link(shared.OPEN_POST, case.link)]
    return paragraph(*spans)


def _change(case: Case) -> str | None:
    if case.status is ReviewStatus.DISMISSED:
        return wording.SINCE_DISMISSED
    changes = {PostState.CLEARED: wording.SINCE_FIXED, PostState.DELETED: wording.SINCE_DELETED}
    return changes.get(case.post_state)


async def send_suggestion(
    database: Database, platform: Platform, claim: Callable[[Session], Case | None]
) -> None:
    """Whatever happens to the direct message, the inbox has the suggestion."""
    try:
        await at_most_once(
            database,
            claim=claim,
            send=lambda case: _send(platform, case, suggestion_card(case)),
            sent=suggestions.record_send,
            refused=suggestions.record_send,
        )
    except RefusedError:
        pass
    except PlatformError as error:
        log.warning("A suggestion may not have arrived. %s", error)


async def tell_author(context: JobContext, owing: Case) -> None:
    database, platform = context.database, context.platform
    await send_suggestion(database, platform, lambda session: suggestions.claim(session, owing))
    # A changed message makes no sound, so an appeal's outcome is a new one.
    with suppress(RefusedError):
        await at_most_once(
            database,
            claim=lambda session: suggestions.claim_outcome(session, owing),
            send=lambda case: _send(platform, case, outcome_card(case)),
        )
    case = await database.read(cases.get, owing.community, owing.id)
    if case and case.direct_channel_id and case.direct_id and case.version > case.direct_version:
        with suppress(RefusedError):
            direct = MessageRef(case.community, case.direct_channel_id, case.direct_id)
            await platform.update(direct, suggestion_card(case))
        await database.write(suggestions.record_update, case)
        if case.is_anonymous:
            # The conversation's id had to outlive the erasure, and its emptying of the WAL.
            await database.flush_log()


async def _send(platform: Platform, case: Case, card: Card) -> MessageRef:
    assert case.author_id, "only a case with an author can be claimed"
    return await platform.send_direct(case.community, case.author_id, card)
