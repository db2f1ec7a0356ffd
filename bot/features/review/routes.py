"""The moderators' controls: the queue, decisions and Rewrite again."""

from collections.abc import Iterator
from dataclasses import replace

from sqlmodel import Session

from bot import wording as shared
from bot.chat.cases import QUEUE_BUTTON, answer, change_case, read_case, require_rewritable
from bot.chat.context import Context, NotAllowedError, notice
from bot.chat.routes import (
    Access,
    ButtonRoute,
    CommandRoute,
    Control,
    FormRoute,
    Route,
    control_id,
    row_id,
)
from bot.features.review import wording
from bot.features.review.cards import case_card, decision, perspectives_card, summary
from bot.features.review.jobs import describe
from core.card import Answers, Button, Card, Choice, Form, Option
from core.platform import CommandSpec
from storage import cases
from storage.cases import QueuePage, cards, changes, decisions
from storage.communities import audit, notices
from storage.tables import Case, DismissReason, RewriteState, Topic

PAGE_SIZE = 5

REASON_FIELD = "reason"


async def show_queue(context: Context, subject: str) -> None:
    """The subject is a page number, which a dot and a digest's id may follow."""
    number, digest_id = map(row_id, subject.partition(".")[::2])
    page = await context.database.read(
        cases.queue_page, context.community, number or 1, PAGE_SIZE, digest_id=digest_id
    )
    await context.reply(_queue_card(page, digest_id) if page.cases else notice(wording.QUEUE_EMPTY))


async def show_case(context: Context, subject: str) -> None:
    case = await read_case(context, subject)
    await describe(context.database, context.platform, case)
    policy = await context.policy(case.home_channel_id)
    card = case_card(case, hide_positions=policy.hide_positions)
    await context.reply(replace(card, buttons=(*card.buttons, QUEUE_BUTTON)))


async def show_perspectives(context: Context, subject: str) -> None:
    await context.reply(perspectives_card(await read_case(context, subject)))


def _queue_card(page: QueuePage, digest_id: int | None) -> Card:
    title = wording.DIGEST_QUEUE_TITLE if digest_id else wording.QUEUE_TITLE
    return Card(
        title.format(total=page.total),
        tuple(map(summary, page.cases)),
        footer=wording.QUEUE_FOOTER.format(number=page.number, pages=page.pages),
        buttons=tuple(_queue_buttons(page, digest_id)),
    )


def _queue_buttons(page: QueuePage, digest_id: int | None) -> Iterator[Button]:
    for case in page.cases:
        yield Button(control_id(Control.CASE, case.id), wording.CASE.format(id=case.id))
    for number, label in ((page.number - 1, wording.PREVIOUS), (page.number + 1, wording.NEXT)):
        if 1 <= number <= page.pages:
            yield Button(control_id(Control.QUEUE, f"{number}.{digest_id or ''}"), label)


async def confirm(context: Context, subject: str) -> None:
    def change(session: Session, case: Case) -> None:
        if not decisions.confirm(session, case, context.member):
            raise _too_late(case)

    case = await change_case(context, subject, change)
    await answer(context, wording.NOW_CONFIRMED.format(id=case.id))


async def ask_reason(context: Context, subject: str) -> None:
    case = await read_case(context, subject)
    if not case.awaits_decision:
        raise _too_late(case)
    title = wording.DISMISS_TITLE.format(id=case.id)
    await context.open(_reason_form(control_id(Control.DISMISS, case.id), title))


async def dismiss(context: Context, subject: str, answers: Answers) -> None:
    reason = _reason(answers)

    def change(session: Session, case: Case) -> None:
        if not decisions.dismiss(session, case, context.member, reason):
            raise _too_late(case)

    case = await change_case(context, subject, change)
    await answer(context, wording.NOW_DISMISSED.format(id=case.id))


async def reopen(context: Context, subject: str) -> None:
    def change(session: Session, case: Case) -> None:
        if not decisions.reopen(session, case, context.member):
            raise NotAllowedError(wording.ALREADY_OPEN.format(id=case.id))

    case = await change_case(context, subject, change)
    await answer(context, wording.NOW_REOPENED.format(id=case.id))


async def ask_reason_for_all(context: Context, subject: str) -> None:
    form_id = control_id(Control.DISMISS_ALL, subject)
    form = _reason_form(form_id, wording.DISMISS_ALL, wording.DISMISS_ALL_HINT)
    await context.open(form)


async def dismiss_all(context: Context, subject: str, answers: Answers) -> None:
    reason = _reason(answers)
    digest_id, last_id = map(row_id, subject.partition(".")[::2])
    if digest_id is None or last_id is None:
        raise NotAllowedError(shared.UNKNOWN_CONTROL)

    def change(session: Session) -> list[Case]:
        return [
            case
            for case in cards.in_digest(session, context.community, digest_id)
            if case.id <= last_id
            and case.is_queued
            and not case.is_appealed
            and decisions.dismiss(session, case, context.member, reason)
        ]

    dismissed = await context.database.write(change)
    if not dismissed:
        raise NotAllowedError(wording.NONE_TO_DISMISS)
    await answer(context, wording.NOW_ALL_DISMISSED.format(count=len(dismissed)))


def _reason_form(form_id: str, title: str, hint: str | None = None) -> Form:
    options = tuple(
        Option(reason.value, label, wording.REASON_HINTS.get(reason))
        for reason, label in wording.REASONS.items()
    )
    choice = Choice(REASON_FIELD, wording.REASON, options, hint=hint)
    return Form(form_id, title, (choice,), submit_label=wording.DISMISS)


def _reason(answers: Answers) -> DismissReason:
    try:
        return DismissReason(answers.one(REASON_FIELD) or "")
    except ValueError:
        raise NotAllowedError(wording.NO_REASON) from None


def _too_late(case: Case) -> NotAllowedError:
    return NotAllowedError(wording.ALREADY_DECIDED.format(id=case.id, decision=decision(case)))


async def rewrite_again(context: Context, subject: str) -> None:
    def change(session: Session, case: Case) -> None:
        require_rewritable(case)
        if case.rewrite_state is RewriteState.WAITING:
            raise NotAllowedError(wording.ALREADY_REWRITING.format(id=case.id))
        changes.request_rewrite(session, context.community, case.id)
        audit.record(
            session, context.community, "asked for a rewrite", actor=context.member, case_id=case.id
        )

    case = await change_case(context, subject, change)
    is_capped = await context.database.read(notices.is_open, context.community, Topic.BUDGET)
    outlook = wording.REWRITING_TOMORROW if is_capped else wording.NOW_REWRITING
    await answer(context, outlook.format(id=case.id))


ROUTES: tuple[Route, ...] = (
    CommandRoute(CommandSpec("queue", wording.ABOUT_QUEUE), show_queue, Access.MODERATOR),
    ButtonRoute(Control.QUEUE, show_queue, Access.MODERATOR),
    ButtonRoute(Control.CASE, show_case, Access.MODERATOR),
    ButtonRoute(Control.PERSPECTIVES, show_perspectives, Access.MODERATOR),
    ButtonRoute(Control.CONFIRM, confirm, Access.MODERATOR),
    ButtonRoute(Control.DISMISS, ask_reason, Access.MODERATOR),
    FormRoute(Control.DISMISS, dismiss, Access.MODERATOR),
    ButtonRoute(Control.DISMISS_ALL, ask_reason_for_all, Access.MODERATOR),
    FormRoute(Control.DISMISS_ALL, dismiss_all, Access.MODERATOR),
    ButtonRoute(Control.REOPEN, reopen, Access.MODERATOR),
    ButtonRoute(Control.REWRITE, rewrite_again, Access.MODERATOR),
)
