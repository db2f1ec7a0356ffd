"""Send suggestion, the inbox and appeals."""

from sqlmodel import Session

from bot import wording as shared
from bot.chat.cases import SUGGESTION_FATES, answer, find_case, read_case, require_rewritable
from bot.chat.context import Context, NotAllowedError, notice, text_field, typed_text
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
from bot.features.authors import reports, wording
from bot.features.authors.messages import inbox_card, outcome_card, send_suggestion
from bot.features.authors.reports import MOST_WORDS_CHARACTERS
from core.chat.card import Answers, Button, Form
from core.chat.platform import CommandSpec, MessageActionSpec
from storage import cases
from storage.cases import suggestions
from storage.communities import audit
from storage.tables import Case, SuggestionState

_REPORT = MessageActionSpec("report", wording.REPORT_ACTION)


async def open_suggestion(context: Context, subject: str) -> None:
    case = await read_case(context, subject)
    _require_suggestible(case)
    field = text_field(wording.SUGGESTED_WORDING, case.rewrite or "", wording.SUGGESTION_HINT)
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
    """One post at a time. The subject is how many newer ones to pass over."""
    inbox = await context.database.read(suggestions.inbox, context.community, context.member.id)
    if not inbox:
        raise NotAllowedError(wording.INBOX_EMPTY)
    skip = min(row_id(subject) or 0, len(inbox) - 1)
    turns = ((skip - 1, wording.NEWER, skip > 0), (skip + 1, wording.OLDER, skip + 1 < len(inbox)))
    buttons = (
        Button(control_id(Control.INBOX, to), label) for to, label, exists in turns if exists
    )
    await context.show(inbox_card(inbox[skip], await context.policy()), buttons=buttons)


async def show_own_case(context: Context, subject: str) -> None:
    case = await context.database.read(_own_case, context, subject)
    await context.show(inbox_card(case, await context.policy()))


async def appeal(context: Context, subject: str) -> None:
    def change(session: Session) -> Case:
        case = _own_case(session, context, subject)
        suggestions.appeal(session, case)
        return case

    await context.reply(outcome_card(await context.database.write(change)))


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
    is_theirs = case and case.author_id == context.member.id
    if not (case and is_theirs and (case.suggestion_state or case.sanctions_given)):
        raise NotAllowedError(wording.NOT_YOURS)
    return case


ROUTES: tuple[Route, ...] = (
    CommandRoute(CommandSpec("inbox", wording.ABOUT_INBOX), show_inbox, Access.MEMBER),
    ButtonRoute(Control.INBOX, show_inbox, Access.MEMBER),
    ButtonRoute(Control.OWN_CASE, show_own_case, Access.MEMBER),
    ButtonRoute(Control.APPEAL, appeal, Access.MEMBER),
    ButtonRoute(Control.APPEAL_WORDS, ask_for_appeal_words, Access.MEMBER),
    FormRoute(Control.APPEAL_WORDS, add_appeal_words, Access.MEMBER),
    MessageRoute(_REPORT, reports.send_to_moderators, Access.MEMBER),
    ButtonRoute(Control.REPORT_AS, reports.give_reason, Access.MEMBER),
    ButtonRoute(Control.REPORT_WORDS, reports.ask_for_words, Access.MEMBER),
    FormRoute(Control.REPORT_WORDS, reports.add_words, Access.MEMBER),
    ButtonRoute(Control.SUGGEST, open_suggestion, Access.MODERATOR),
    FormRoute(Control.SUGGEST, send, Access.MODERATOR),
)
