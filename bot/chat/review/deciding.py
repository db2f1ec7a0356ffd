"""Confirm, Dismiss, Dismiss all and Reopen."""

from sqlmodel import Session

from bot import wording
from bot.chat.context import Context, NotAllowedError
from bot.chat.controls import Action, control_id, row_id
from bot.chat.review import words
from bot.chat.review.acting import answer, change_case, read_case
from bot.chat.review.summaries import decision
from bot.jobs.job import delivery
from core.card import Answers, Choice, Form, Option
from storage import decisions, digests
from storage.tables import AppealState, Case, DismissReason

REASON_FIELD = "reason"


async def confirm(context: Context, subject: str) -> None:
    def change(session: Session, case: Case) -> None:
        if not decisions.confirm(session, case, context.member):
            raise _too_late(case)

    case = await change_case(context, subject, change)
    await answer(context, words.NOW_CONFIRMED.format(id=case.id))


async def ask_reason(context: Context, subject: str) -> None:
    case = await read_case(context, subject)
    if not case.awaits_decision:
        raise _too_late(case)
    title = words.DISMISS_TITLE.format(id=case.id)
    await context.interaction.responder.open(_form(control_id(Action.DISMISS, case.id), title))


async def dismiss(context: Context, subject: str, answers: Answers) -> None:
    reason = _reason(answers)

    def change(session: Session, case: Case) -> None:
        if not decisions.dismiss(session, case, context.member, reason):
            raise _too_late(case)

    case = await change_case(context, subject, change)
    await answer(context, words.NOW_DISMISSED.format(id=case.id))


async def reopen(context: Context, subject: str) -> None:
    def change(session: Session, case: Case) -> None:
        if not decisions.reopen(session, case, context.member):
            raise NotAllowedError(words.ALREADY_OPEN.format(id=case.id))

    case = await change_case(context, subject, change)
    await answer(context, words.NOW_REOPENED.format(id=case.id))


async def ask_reason_for_all(context: Context, subject: str) -> None:
    form_id = control_id(Action.DISMISS_ALL, subject)
    form = _form(form_id, words.DISMISS_ALL, words.DISMISS_ALL_HINT)
    await context.interaction.responder.open(form)


async def dismiss_all(context: Context, subject: str, answers: Answers) -> None:
    reason = _reason(answers)
    digest_id, last_id = map(row_id, subject.partition(".")[::2])
    if digest_id is None or last_id is None:
        raise NotAllowedError(wording.UNKNOWN_CONTROL)

    def change(session: Session) -> list[Case]:
        return [
            case
            for case in digests.cases_in(session, context.community, digest_id)
            if case.id <= last_id
            and case.is_queued
            and case.appeal_state is not AppealState.OPEN
            and decisions.dismiss(session, case, context.member, reason)
        ]

    dismissed = await context.database.write(change)
    if not dismissed:
        raise NotAllowedError(words.NONE_TO_DISMISS)
    await answer(context, words.NOW_ALL_DISMISSED.format(count=len(dismissed)))
    # One job redraws the digest for all of its cases.
    carded = [case for case in dismissed if case.has_card]
    await context.scheduler.enqueue(map(delivery, carded or dismissed[:1]))


def _form(form_id: str, title: str, hint: str | None = None) -> Form:
    options = tuple(
        Option(reason.value, label, words.REASON_HINTS.get(reason))
        for reason, label in words.REASONS.items()
    )
    choice = Choice(REASON_FIELD, words.REASON, options, hint=hint)
    return Form(form_id, title, (choice,), submit_label=words.DISMISS)


def _reason(answers: Answers) -> DismissReason:
    try:
        return DismissReason(answers.one(REASON_FIELD) or "")
    except ValueError:
        raise NotAllowedError(words.NO_REASON) from None


def _too_late(case: Case) -> NotAllowedError:
    return NotAllowedError(words.ALREADY_DECIDED.format(id=case.id, decision=decision(case)))
