"""The controls on a case's card. A decision is one click, and brings up the next case."""

from dataclasses import replace

from bot.chat import undoing
from bot.chat.cases import (
    QUEUE_BUTTON,
    answer,
    chosen_reason,
    filter_in,
    opening,
    queue_subject,
    read_case,
    reason_form,
)
from bot.chat.context import Context, chosen_number, minutes_field, text_field, typed_text
from bot.chat.names import describe
from bot.chat.routes import Access, ButtonRoute, CommandRoute, Control, FormRoute, Route, control_id
from bot.features.review import actions, queue, sanctions, wording
from bot.features.review.background import conversation
from bot.features.review.cards import perspectives_card, too_late
from bot.features.review.controls import case_buttons
from bot.features.review.jobs import draw
from core.chat.card import Answers, Button, Card, Form
from core.chat.platform import CommandSpec
from storage import cases
from storage.communities import notices
from storage.tables import Act, Case, ReviewStatus, Topic


async def show_case(context: Context, subject: str) -> None:
    await context.show(await _card(context, await read_case(context, subject), subject))


async def show_perspectives(context: Context, subject: str) -> None:
    await context.reply(perspectives_card(await read_case(context, subject)))


async def show_more(context: Context, subject: str) -> None:
    card = await _card(context, await read_case(context, subject), subject, every=True)
    back = control_id(Control.QUEUE, queue_subject(1, filter_in(subject)))
    await context.show(card, buttons=[replace(QUEUE_BUTTON, id=back)])


async def show_context(context: Context, subject: str) -> None:
    """It has the card's own controls, so that the case can be decided from here."""
    case = await read_case(context, subject)
    lines = await conversation(context.moderator, case)
    policy = await context.policy(case.home_channel_id)
    back = replace(opening(case), id=control_id(Control.CASE, subject))
    buttons = case_buttons(case, policy, context.platform.powers, subject)
    card = Card(
        wording.CONTEXT_TITLE.format(id=case.id),
        tuple(lines),
        wording.CONTEXT_FOOTER,
        tuple(back if it.id == control_id(Control.CONTEXT, subject) else it for it in buttons),
    )
    await context.show(card)


async def confirm(context: Context, subject: str) -> None:
    case, done = await actions.decide(context.moderator, subject, ReviewStatus.CONFIRMED)
    await _move_on(context, subject, done.text, *_undo(case, done))


async def dismiss(context: Context, subject: str, answers: Answers | None = None) -> None:
    reason = chosen_reason(answers) if answers else None
    case, done = await actions.decide(context.moderator, subject, ReviewStatus.DISMISSED, reason)
    allow = Button(control_id(Control.ALLOW, subject), wording.ALLOW_CASE.format(id=case.id))
    await _move_on(context, subject, done.text, *_undo(case, done), *[allow] * case.may_be_allowed)


async def ask_reason(context: Context, subject: str) -> None:
    case = await read_case(context, subject)
    if not (case.awaits_decision or case.lacks_reason):
        raise too_late(case)
    title = wording.DISMISS_TITLE.format(id=case.id)
    await context.open(reason_form(control_id(Control.DISMISS, subject), title))


async def allow(context: Context, subject: str) -> None:
    case, done = await actions.allow(context.moderator, subject)
    await _move_on(context, subject, done.text, *_undo(case, done))


async def undo(context: Context, receipt: str) -> None:
    (first, *others), outcome = await undoing.undo(context.moderator, receipt)
    if others:
        await answer(context, outcome)
    else:
        await context.show(await _card(context, first), lead=outcome)


async def reopen(context: Context, subject: str) -> None:
    case = await actions.reopen(context.moderator, subject)
    card = await _card(context, case, subject)
    await context.show(card, lead=wording.NOW_REOPENED.format(id=case.id))


async def rewrite_again(context: Context, subject: str) -> None:
    case = await actions.rewrite_again(context.moderator, subject)
    is_capped = await context.database.read(notices.is_open, context.community, Topic.BUDGET)
    outlook = wording.REWRITING_TOMORROW if is_capped else wording.NOW_REWRITING
    await answer(context, outlook.format(id=case.id))


async def delete(context: Context, subject: str) -> None:
    await _move_on(context, subject, await sanctions.delete(context.moderator, subject))


async def ask_how_long(context: Context, subject: str) -> None:
    field = minutes_field(wording.HOW_LONG, sanctions.TIMEOUT_MINUTES, 60)
    form_id = control_id(Control.TIME_OUT, subject)
    await context.open(Form(form_id, wording.TIME_OUT, (field,), wording.TIME_OUT))


async def time_out(context: Context, subject: str, answers: Answers) -> None:
    minutes = chosen_number(answers, "minutes", sanctions.TIMEOUT_MINUTES)
    await _move_on(context, subject, await sanctions.time_out(context.moderator, subject, minutes))


async def ask_for_warning(context: Context, subject: str) -> None:
    case, _ = await sanctions.check(context.moderator, subject, Act.WARN)
    field = text_field(wording.WARNING_LABEL, wording.warning_for(case), wording.WARNING_HINT)
    await context.open(Form(control_id(Control.WARN, subject), wording.WARN, (field,), "Send"))


async def warn(context: Context, subject: str, answers: Answers) -> None:
    outcome = await sanctions.warn(context.moderator, subject, typed_text(answers))
    await _move_on(context, subject, outcome)


async def ask_to_ban(context: Context, subject: str) -> None:
    """The powers are checked when the form is sent, since a form must open at once."""
    draft = wording.warning_for(await read_case(context, subject))
    field = text_field(wording.BAN_LABEL, draft, wording.BAN_HINT)
    await context.open(Form(control_id(Control.BAN, subject), wording.BAN, (field,), wording.BAN))


async def ban(context: Context, subject: str, answers: Answers) -> None:
    outcome = await sanctions.ban(context.moderator, subject, typed_text(answers))
    await _move_on(context, subject, outcome)


async def lift(context: Context, subject: str) -> None:
    await answer(context, await sanctions.lift(context.moderator, subject))


async def ask_for_note(context: Context, subject: str) -> None:
    field = text_field(wording.NOTE_LABEL, "", wording.NOTE_HINT)
    await context.open(Form(control_id(Control.NOTE, subject), wording.NOTE, (field,)))


async def add_note(context: Context, subject: str, answers: Answers) -> None:
    await actions.add_note(context.moderator, subject, typed_text(answers, actions.LONGEST_NOTE))
    await show_case(context, subject)


async def _card(context: Context, case: Case, came_from: str = "", *, every: bool = False) -> Card:
    """Its buttons stay in the part of the queue that the subject `came_from` names."""
    await describe(context.database, context.platform, case)
    subject = queue_subject(case.id, filter_in(came_from))
    return await draw(context.database, context.platform, case, subject=subject, every=every)


async def _move_on(context: Context, subject: str, outcome: str, *buttons: Button) -> None:
    following = await context.database.read(cases.queued, context.community, filter_in(subject), 1)
    if following:
        card = await _card(context, following[0], subject)
        await context.show(card, lead=f"{outcome} {wording.UP_NEXT}", buttons=buttons)
    else:
        await answer(context, f"{outcome} {wording.ALL_DONE}", *buttons)


def _undo(case: Case, done: undoing.Done) -> tuple[Button, ...]:
    return done.undo_buttons(wording.UNDO.format(id=case.id))


_QUEUE = CommandSpec("queue", wording.ABOUT_QUEUE, "filter", wording.ABOUT_FILTER)
_HISTORY = CommandSpec("history", wording.ABOUT_HISTORY, "member", wording.ABOUT_MEMBER)
_BUTTONS = {
    Control.QUEUE: queue.turn_page,
    Control.CASE: show_case,
    Control.PERSPECTIVES: show_perspectives,
    Control.CONFIRM: confirm,
    Control.DISMISS: ask_reason,
    Control.ALLOW: allow,
    Control.REOPEN: reopen,
    Control.UNDO: undo,
    Control.REWRITE: rewrite_again,
    Control.DELETE: delete,
    Control.TIME_OUT: ask_how_long,
    Control.WARN: ask_for_warning,
    Control.BAN: ask_to_ban,
    Control.LIFT: lift,
    Control.NOTE: ask_for_note,
    Control.CONTEXT: show_context,
    Control.MORE: show_more,
}

ROUTES: tuple[Route, ...] = (
    CommandRoute(_QUEUE, queue.search, Access.MODERATOR),
    CommandRoute(_HISTORY, queue.show_history, Access.MODERATOR),
    *(ButtonRoute(action, handler, Access.MODERATOR) for action, handler in _BUTTONS.items()),
    ButtonRoute(Control.DISMISS_NOW, dismiss, Access.MODERATOR),
    FormRoute(Control.DISMISS, dismiss, Access.MODERATOR),
    FormRoute(Control.TIME_OUT, time_out, Access.MODERATOR),
    FormRoute(Control.WARN, warn, Access.MODERATOR),
    FormRoute(Control.BAN, ban, Access.MODERATOR),
    FormRoute(Control.NOTE, add_note, Access.MODERATOR),
)
