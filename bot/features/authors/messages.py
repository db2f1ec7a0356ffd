"""What an author is sent about their post. It names no quadrant, moderator or reporter."""

import logging
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

from sqlmodel import Session

from bot import wording as shared
from bot.chat import sanctions
from bot.chat import sections as shared_sections
from bot.chat.delivery import at_most_once, tell_author_of, tell_member
from bot.chat.names import with_names
from bot.chat.routes import Control, control_id, direct_control_id
from bot.features.authors import wording
from bot.jobs.tasks import JobContext
from core.chat.card import (
    Button,
    Card,
    ChannelLink,
    Emphasis,
    Link,
    Quote,
    Section,
    paragraph,
)
from core.chat.message import MessageRef
from core.chat.platform import Platform
from core.chat.policy import Policy
from core.errors import PlatformError, RefusedError
from core.scoring.reasons import NO_OFFENCE
from storage import cases, communities
from storage.cases import suggestions
from storage.communities import members
from storage.communities.members import OptIn
from storage.db.database import Database
from storage.tables import Case, Origin, Pointer, PostState, ReviewStatus

log = logging.getLogger(__name__)

# It quotes nothing, since erasure could not reach it.
SUGGESTION_WAITS = Card(
    wording.SUGGESTION_TITLE,
    (paragraph(wording.SUGGESTION_WAITS),),
    buttons=(
        Button(control_id(Control.INBOX), sanctions.READ_IT, Emphasis.PRIMARY),
        shared_sections.OPT_IN,
        shared_sections.OPT_OUT,
    ),
)


def suggestion_card(case: Case) -> Card:
    if case.text is None or case.suggestion_text is None:
        return Card(wording.SUGGESTION_TITLE, (paragraph(wording.SUGGESTION_ERASED),))
    cause = wording.WHY_REPORTED if case.origin is Origin.REPORT else wording.WHY_FLAGGED
    sender = wording.WHY_NUDGE if case.is_nudge else wording.WHY_MODERATOR
    found = tuple(reason for reason in case.findings if reason not in NO_OFFENCE)
    sections: list[Section] = [
        shared_sections.posted_in(case),
        shared_sections.highlighted(wording.YOUR_POST, case.text, case.explanation),
        Quote(wording.SUGGESTED_WORDING, case.suggestion_text),
        paragraph(cause + sender, heading=wording.WHY),
    ]
    # What a member said in sending the post in is not for its author.
    if why := shared.why_flagged(replace(case.verdict, reasons=found), case.text):
        sections.append(paragraph(why, heading=wording.HOW_IT_READS))
    if case.appeal_state:
        sections.append(paragraph(wording.APPEALS[case.appeal_state], heading=wording.APPEAL_TITLE))
    elif change := _change(case):
        sections.append(paragraph(change))
    return Card(
        wording.SUGGESTION_TITLE,
        tuple(sections),
        footer=wording.SUGGESTION_FOOTER,
        buttons=_appealing(case),
    )


def inbox_card(case: Case, policy: Policy) -> Card:
    """Drawn anew for each reader, so it may quote the post."""
    if not (given := case.sanctions_given) or case.text is None:
        return suggestion_card(case)
    sections: list[Section] = [
        shared_sections.posted_in(case),
        *(Quote(wording.BEFORE_AN_EDIT, text) for text in case.earlier_texts or ()),
        *([Quote(wording.JUST_BEFORE, case.lead_up)] if case.lead_up else []),
        shared_sections.highlighted(wording.YOUR_POST, case.text, case.explanation),
    ]
    for each in given:
        sections += [paragraph(each.at, heading=sanctions.TITLES[each.act])]
        sections += sanctions.terms_of(each)
    sections.append(sanctions.broken_rule(given[-1], policy))
    if case.suggestion_text:
        sections.append(Quote(wording.SUGGESTED_WORDING, case.suggestion_text))
    if outcome := _outcome(case):
        sections.append(paragraph(outcome, heading=wording.SINCE))
    if case.may_be_appealed:
        sections.append(sanctions.how_to_appeal(policy, is_banned=case.is_banned))
    return Card(wording.ABOUT_A_POST, tuple(sections), buttons=_appealing(case))


def outcome_card(case: Case) -> Card:
    """It quotes nothing, since erasure could not reach it."""
    return Card(
        wording.APPEAL_TITLE if case.appeal_state else wording.ABOUT_A_POST,
        (paragraph(_outcome(case) or wording.STANDS), shared_sections.posted_in(case)),
        buttons=(*_appealing(case), sanctions.reading(case)),
    )


def _outcome(case: Case) -> str:
    if case.appeal_state:
        answer = wording.APPEALS[case.appeal_state]
    else:
        answer = wording.SINCE_DISMISSED * (case.status is ReviewStatus.DISMISSED)
    return " ".join(filter(None, (answer, *sanctions.what_is_undone(case))))


def _appealing(case: Case) -> tuple[Button, ...]:
    if case.is_appealed and not case.appeal_text:
        button_id = direct_control_id(Control.APPEAL_WORDS, case.community, case.id)
        return (Button(button_id, wording.ADD_WORDS),)
    return (sanctions.appealing(case),) * case.may_be_appealed


def _change(case: Case) -> str | None:
    if case.status is ReviewStatus.DISMISSED:
        return wording.SINCE_DISMISSED
    changes = {PostState.CLEARED: wording.SINCE_FIXED, PostState.DELETED: wording.SINCE_DELETED}
    return changes.get(case.post_state)


async def send_suggestion(
    database: Database, platform: Platform, claim: Callable[[Session], Case | None]
) -> None:
    """Whatever happens to the message, the inbox has the suggestion."""

    async def send(case: Case) -> MessageRef | None:
        card = await with_names(platform, case.community, suggestion_card(case))
        return await tell_author_of(database, platform, case, card, whispered=SUGGESTION_WAITS)

    try:
        await at_most_once(
            database,
            claim=claim,
            send=send,
            sent=suggestions.record_send,
            refused=suggestions.record_refusal,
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
            send=lambda case: tell_author_of(database, platform, case, outcome_card(case)),
        )
    case = await database.read(cases.get, owing.community, owing.id)
    if case and case.direct_channel_id and case.direct_id and case.version > case.direct_version:
        with suppress(RefusedError):
            direct = MessageRef(case.community, case.direct_channel_id, case.direct_id)
            await platform.update(
                direct, await with_names(platform, case.community, suggestion_card(case))
            )
        await database.write(suggestions.record_update, case)
        if case.is_anonymous:
            # The conversation's id had to outlive the erasure, and its emptying of the WAL.
            await database.flush_log()


async def point_elsewhere(context: JobContext, pointer: Pointer) -> None:
    database, community = context.database, pointer.community
    policy = await database.read(communities.policy_for, community)
    here, there = ChannelLink(pointer.channel_id), ChannelLink(pointer.politics_channel_id)
    sections = [paragraph(here, wording.NO_POLITICS, there, wording.POST_STAYS)]
    if policy.rules_link:
        sections.append(paragraph(Link(shared.RULES, policy.rules_link)))
    card = Card(wording.POINTER_TITLE, tuple(sections), footer=wording.POINTER_FOOTER)
    post = MessageRef(community, pointer.channel_id, pointer.message_id)

    def claim(session: Session) -> Pointer | None:
        if current := Pointer.find(session, community, pointer.id):
            session.delete(current)
        is_out = members.opt_in(session, community, pointer.member_id) is OptIn.OUT
        return None if is_out else current

    with suppress(RefusedError):
        await at_most_once(
            database,
            claim=claim,
            send=lambda it: tell_member(
                database, context.platform, post, it.member_id, card, thread_id=it.thread_id
            ),
        )
