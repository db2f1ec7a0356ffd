"""Send suggestion and Rewrite again."""

from sqlmodel import Session

from bot.chat.context import Context, NotAllowedError
from bot.chat.controls import Action, control_id
from bot.chat.review import words
from bot.chat.review.acting import answer, change_case, read_case
from bot.chat.typed_text import text_field, typed_text
from bot.delivery.authors import send_suggestion
from bot.jobs.job import due_for
from core.card import Answers, Form
from storage import audit, cases, notices, suggestions
from storage.tables import Case, RewriteState, SuggestionState
from storage.tables.limits import Topic


async def open_form(context: Context, subject: str) -> None:
    case = await read_case(context, subject)
    _require_suggestible(case)
    field = text_field(words.SUGGESTION_LABEL, case.rewrite or "", words.SUGGESTION_HINT)
    form_id = control_id(Action.SUGGEST, case.id)
    form = Form(form_id, words.SEND_SUGGESTION, (field,), submit_label=words.SUGGESTION_SUBMIT)
    await context.interaction.responder.open(form)


async def submit(context: Context, subject: str, answers: Answers) -> None:
    text = typed_text(answers)

    def change(session: Session, case: Case) -> None:
        _require_suggestible(case)
        suggestions.offer(case, text, is_nudge=False)
        suggestions.claim(session, case)
        audit.record(
            session,
            context.community,
            "sent a suggestion",
            actor=context.member,
            case_id=case.id,
            detail=None if text == case.rewrite else "edited",
        )

    case = await change_case(context, subject, change)
    if case.suggestion_state is SuggestionState.UNCERTAIN:
        case = await send_suggestion(context.database, context.platform, case)
        await context.scheduler.enqueue(due_for(case))
    await answer(context, _fate(case))


async def rewrite_again(context: Context, subject: str) -> None:
    def change(session: Session, case: Case) -> None:
        _require_rewritable(case)
        if case.rewrite_state is RewriteState.WAITING:
            raise NotAllowedError(words.ALREADY_REWRITING.format(id=case.id))
        cases.request_rewrite(session, context.community, case.id)
        audit.record(
            session, context.community, "asked for a rewrite", actor=context.member, case_id=case.id
        )

    case = await change_case(context, subject, change)
    is_capped = await context.database.read(notices.is_open, context.community, Topic.BUDGET)
    outlook = words.REWRITING_TOMORROW if is_capped else words.NOW_REWRITING
    await answer(context, outlook.format(id=case.id))


def _require_rewritable(case: Case) -> None:
    if case.abusive:
        raise NotAllowedError(words.ABUSE_GETS_NOTHING)
    if not case.is_live:
        raise NotAllowedError(words.NO_LONGER_STANDS.format(id=case.id))


def _require_suggestible(case: Case) -> None:
    if case.suggestion_state:
        raise NotAllowedError(words.ALREADY_SUGGESTED.format(id=case.id, fate=_fate(case)))
    _require_rewritable(case)
    if not suggestions.may_offer(case):
        reason = words.NOBODY_TO_SUGGEST_TO if case.is_scored else words.SUGGESTION_NEEDS_SCORE
        raise NotAllowedError(reason.format(id=case.id))


def _fate(case: Case) -> str:
    return words.SUGGESTION_FATES[case.suggestion_state or SuggestionState.WAITING]
