"""Send suggestion, the inbox, appeals, and "Send to moderators"."""

from dataclasses import replace
from datetime import timedelta

from sqlmodel import Session

from bot import wording as shared
from bot.chat.cases import SUGGESTION_FATES, answer, find_case, read_case, require_rewritable
from bot.chat.context import (
    Context,
    NotAllowedError,
    notice,
    replied_to,
    spend,
    text_field,
    typed_text,
    with_pasted_text,
)
from bot.chat.names import with_names
from bot.chat.routes import (
    Access,
    ButtonRoute,
    CommandRoute,
    Control,
    FormRoute,
    MessageRoute,
    Route,
    control_id,
    direct_control_id,
    row_id,
)
from bot.features.authors import wording
from bot.features.authors.messages import outcome_card, send_suggestion, suggestion_card
from core.chat.card import Answers, Button, Form
from core.chat.message import Message, MessageRef
from core.chat.platform import CommandSpec, MessageActionSpec
from storage import cases, communities
from storage.cases import changes, suggestions
from storage.communities import audit
from storage.communities.members import Limit
from storage.tables import Case, SuggestionState

REPORTS = Limit("report", 5, timedelta(hours=1))
REPORT_WORDS = replace(REPORTS, name="report words")
MOST_WORDS_CHARACTERS = 500
_REPORT_NOTES_KEPT = 5

_REPORT = MessageActionSpec("report", wording.REPORT_ACTION)


async def open_suggestion(context: Context, subject: str) -> None:
    case = await read_case(context, subject)
    _require_suggestible(case)
    field = text_field(wording.SUGGESTION_LABEL, case.rewrite or "", wording.SUGGESTION_HINT)
    form_id = control_id(Control.SUGGEST, case.id)
    form = Form(form_id, shared.SEND_SUGGESTION, (field,), submit_label=wording.SUGGESTION_SUBMIT)
    await context.open(form)


async def send(context: Context, subject: str, answers: Answers) -> None:
    """Sent from here and not by a job, so that the moderator can be told what came of it."""
    text, community = typed_text(answers), context.community

    def offer(session: Session) -> Case | None:
        case = find_case(session, community, subject)
        _require_suggestible(case)
        suggestions.offer(case, text, is_nudge=False)
        action, detail = "sent a suggestion", None if text == case.rewrite else "edited"
        audit.record(
            session, community, action, actor=context.member, case_id=case.id, detail=detail
        )
        return suggestions.claim(session, case)

    await send_suggestion(context.database, context.platform, offer)
    await answer(context, _fate(await read_case(context, subject)))


def _require_suggestible(case: Case) -> None:
    if case.suggestion_state:
        raise NotAllowedError(wording.ALREADY_SUGGESTED.format(id=case.id, fate=_fate(case)))
    require_rewritable(case)
    if not case.may_be_suggested:
        reason = wording.NOBODY_TO_SUGGEST_TO if case.is_scored else wording.SUGGESTION_NEEDS_SCORE
        raise NotAllowedError(reason.format(id=case.id))


def _fate(case: Case) -> str:
    return SUGGESTION_FATES[case.suggestion_state or SuggestionState.WAITING]


async def show_inbox(context: Context, subject: str) -> None:
    """One suggestion at a time. The subject is how many newer ones to pass over."""
    skip = row_id(subject) or 0
    found = await context.database.read(
        suggestions.inbox, context.community, context.member.id, skip=skip, limit=2
    )
    if not found:
        await (show_inbox(context, "") if skip else context.reply(notice(wording.INBOX_EMPTY)))
        return
    card = await with_names(context.platform, context.community, suggestion_card(found[0]))
    turns = ((skip - 1, wording.NEWER, skip > 0), (skip + 1, wording.OLDER, len(found) > 1))
    buttons = (
        Button(control_id(Control.INBOX, to), label) for to, label, exists in turns if exists
    )
    await context.reply(replace(card, buttons=(*card.buttons, *buttons)))


async def appeal(context: Context, subject: str) -> None:
    def change(session: Session) -> Case:
        case = _own_case(session, context, subject)
        suggestions.appeal(session, case)
        return case

    case = await context.database.write(change)
    await context.reply(
        outcome_card(case) if case.appeal_state else notice(wording.SINCE_DISMISSED)
    )


async def ask_for_appeal_words(context: Context, subject: str) -> None:
    field = text_field(wording.WORDS_LABEL, "", wording.APPEAL_WORDS_HINT)
    form_id = direct_control_id(Control.APPEAL_WORDS, context.community, subject)
    await context.open(Form(form_id, wording.APPEAL_TITLE, (field,), wording.SUGGESTION_SUBMIT))


async def add_appeal_words(context: Context, subject: str, answers: Answers) -> None:
    text = typed_text(answers, MOST_WORDS_CHARACTERS)

    def change(session: Session) -> None:
        case = _own_case(session, context, subject)
        if not case.is_appealed or case.appeal_text not in (None, text):
            raise NotAllowedError(wording.WORDS_TOO_LATE)
        case.appeal_text = text

    await context.database.write(change)
    await context.reply(notice(wording.WORDS_SENT))


def _own_case(session: Session, context: Context, subject: str) -> Case:
    case = cases.get(session, context.community, row_id(subject) or 0)
    if case is None or case.author_id != context.member.id or case.suggestion_state is None:
        raise NotAllowedError(wording.NOT_YOURS)
    return case


async def ask_for_report_words(context: Context, subject: str) -> None:
    field = text_field(wording.WORDS_LABEL, "", wording.REPORT_WORDS_HINT)
    form_id = control_id(Control.REPORT_WORDS, subject)
    await context.open(Form(form_id, wording.REPORT_ACTION, (field,), wording.SUGGESTION_SUBMIT))


async def add_report_words(context: Context, subject: str, answers: Answers) -> None:
    text = typed_text(answers, MOST_WORDS_CHARACTERS)
    post = MessageRef(context.community, *subject.partition(":")[::2])

    def change(session: Session) -> None:
        spend(session, context, REPORT_WORDS)
        case = cases.for_message(session, post)
        if case and text not in (notes := case.report_notes or ()):
            case.report_notes = (*notes, text)[-_REPORT_NOTES_KEPT:]

    await context.database.write(change)
    await context.reply(notice(wording.WORDS_SENT))


async def send_to_moderators(context: Context, message: Message) -> None:
    message = await with_pasted_text(context.platform, message)
    if not message.text.strip():
        raise NotAllowedError(wording.REPORT_NO_TEXT)
    if await context.database.read(communities.review_channel, context.community) is None:
        raise NotAllowedError(wording.REPORT_NOT_SET_UP)
    if not await _is_open_to_reviewers(context, message):
        raise NotAllowedError(wording.REPORT_OUT_OF_BOUNDS)
    reply_to = await replied_to(context.platform, message.ref, message.reply_to_id)

    def record(session: Session) -> None:
        spend(session, context, REPORTS)
        changes.record_report(session, message, reply_to)

    await context.database.write(record)
    # The same words whether or not the post had a case, which is not the member's to know.
    post = f"{message.ref.channel_id}:{message.ref.id}"
    add_words = Button(control_id(Control.REPORT_WORDS, post), wording.ADD_WORDS)
    await context.reply(replace(notice(wording.REPORT_SENT), buttons=(add_words,)))


async def _is_open_to_reviewers(context: Context, message: Message) -> bool:
    """A private or shared channel's text reaches reviewers only if an admin chose to watch it."""
    home = await context.database.read(
        communities.channel, context.community, message.home_channel_id
    )
    # Not the home channel: a thread can be private in a public one.
    channel = await context.platform.channel(context.community, message.ref.channel_id)
    if home and home.watched:
        return bool(home.shared_allowed) or not (channel and channel.is_external)
    return channel is not None and not channel.is_private and not channel.is_external


ROUTES: tuple[Route, ...] = (
    CommandRoute(CommandSpec("inbox", wording.ABOUT_INBOX), show_inbox, Access.MEMBER),
    ButtonRoute(Control.INBOX, show_inbox, Access.MEMBER),
    ButtonRoute(Control.APPEAL, appeal, Access.MEMBER),
    ButtonRoute(Control.APPEAL_WORDS, ask_for_appeal_words, Access.MEMBER),
    FormRoute(Control.APPEAL_WORDS, add_appeal_words, Access.MEMBER),
    ButtonRoute(Control.REPORT_WORDS, ask_for_report_words, Access.MEMBER),
    FormRoute(Control.REPORT_WORDS, add_report_words, Access.MEMBER),
    MessageRoute(_REPORT, send_to_moderators, Access.MEMBER),
    ButtonRoute(Control.SUGGEST, open_suggestion, Access.MODERATOR),
    FormRoute(Control.SUGGEST, send, Access.MODERATOR),
)
