"""What an author is sent about their post. It names no quadrant, moderator or reporter."""

import logging
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

from sqlmodel import Session

from bot import wording as shared
from bot.chat import sanctions
from bot.chat.delivery import at_most_once, tell_author_of
from bot.chat.names import with_names
from bot.chat.routes import Control, control_id, direct_control_id
from bot.chat.sanctions import READ_IT
from bot.chat.sections import (
    OPT_IN,
    OPT_OUT,
    Part,
    compose,
    headed,
    highlighted,
    linked,
    posted_in,
    quoted,
)
from bot.features.authors import wording
from bot.jobs.tasks import JobContext
from core.chat.card import Button, Card, ChannelLink, Emphasis, Quote, paragraph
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
SUGGESTION_WAITS = compose(
    wording.SUGGESTION_TITLE,
    wording.SUGGESTION_WAITS,
    buttons=(Button(control_id(Control.INBOX), READ_IT, Emphasis.PRIMARY), OPT_IN, OPT_OUT),
)


def suggestion_card(case: Case) -> Card:
    if case.text is None or case.suggestion_text is None:
        return compose(wording.SUGGESTION_TITLE, wording.SUGGESTION_ERASED)
    cause = wording.WHY_REPORTED if case.origin is Origin.REPORT else wording.WHY_FLAGGED
    sender = wording.WHY_NUDGE if case.is_nudge else wording.WHY_MODERATOR
    # What a member said in sending the post in is not for its author.
    found = tuple(reason for reason in case.findings if reason not in NO_OFFENCE)
    why = shared.why_flagged(replace(case.verdict, reasons=found), case.text)
    return compose(
        wording.SUGGESTION_TITLE,
        posted_in(case),
        highlighted(wording.YOUR_POST, case.text, case.explanation),
        Quote(wording.SUGGESTED_WORDING, case.suggestion_text),
        headed(wording.WHY, cause + sender),
        headed(wording.HOW_IT_READS, why),
        _change(case),
        footer=wording.SUGGESTION_FOOTER,
        buttons=_appealing(case),
    )


def inbox_card(case: Case, policy: Policy) -> Card:
    """Drawn anew for each reader, so it may quote the post."""
    if not (given := case.sanctions_given) or case.text is None:
        return suggestion_card(case)
    terms: list[Part] = []
    for each in given:
        terms += [paragraph(each.at, heading=sanctions.TITLES[each.act]), *sanctions.terms_of(each)]
    return compose(
        wording.ABOUT_A_POST,
        posted_in(case),
        *(Quote(wording.BEFORE_AN_EDIT, text) for text in case.earlier_texts or ()),
        quoted(wording.JUST_BEFORE, case.lead_up),
        highlighted(wording.YOUR_POST, case.text, case.explanation),
        *terms,
        sanctions.broken_rule(given[-1], policy),
        quoted(wording.SUGGESTED_WORDING, case.suggestion_text),
        headed(wording.SINCE, _outcome(case)),
        sanctions.how_to_appeal(policy, is_banned=case.is_banned) if case.may_be_appealed else None,
        buttons=_appealing(case),
    )


def outcome_card(case: Case) -> Card:
    """It quotes nothing, since erasure could not reach it."""
    title = wording.APPEAL_TITLE if case.appeal_state else wording.ABOUT_A_POST
    buttons = (*_appealing(case), sanctions.reading(case))
    return compose(title, _outcome(case) or wording.STANDS, posted_in(case), buttons=buttons)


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


def _change(case: Case) -> Part:
    if case.appeal_state:
        return headed(wording.APPEAL_TITLE, wording.APPEALS[case.appeal_state])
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
    if decided := await database.write(suggestions.claim_outcome, owing):
        with suppress(RefusedError):
            await tell_author_of(database, platform, decided, outcome_card(decided))
    case = await database.read(cases.get, owing.community, owing.id)
    if case and case.direct_channel_id and case.direct_id and case.version > case.direct_version:
        with suppress(RefusedError):
            direct = MessageRef(case.community, case.direct_channel_id, case.direct_id)
            card = await with_names(platform, case.community, suggestion_card(case))
            await platform.update(direct, card)
        await database.write(suggestions.record_update, case)
        if case.is_anonymous:
            # The conversation's id had to outlive the erasure, and its emptying of the WAL.
            await database.flush_log()


async def point_elsewhere(context: JobContext, pointer: Pointer) -> None:
    database, community = context.database, pointer.community
    policy = await database.read(communities.policy_for, community)
    here, there = ChannelLink(pointer.channel_id), ChannelLink(pointer.politics_channel_id)
    advice = paragraph(here, wording.NO_POLITICS, there, wording.POST_STAYS)
    rules = linked(shared.RULES, policy.rules_link)
    card = compose(wording.POINTER_TITLE, advice, rules, footer=wording.POINTER_FOOTER)

    def claim(session: Session) -> bool:
        if current := Pointer.find(session, community, pointer.id):
            session.delete(current)
        is_out = members.opt_in(session, community, pointer.member_id) is OptIn.OUT
        return current is not None and not is_out

    if await database.write(claim):
        with suppress(RefusedError):
            await tell_author_of(database, context.platform, pointer, card)
