"""The controls on an incident's or a digest's card."""

from bot.chat.cases import answer, chosen_reason, reason_form
from bot.chat.context import Context, chosen_number, minutes_field, text_field, typed_text
from bot.chat.routes import Access, ButtonRoute, Control, FormRoute, Route, control_id, row_id
from bot.features.incidents import actions, wording
from bot.features.incidents.cards import timeline_card
from bot.features.incidents.reading import with_calm_posts
from core.chat.card import Answers, Choice, Form, Option
from storage.cases import cards
from storage.communities import zone_of
from storage.tables import ReviewStatus


async def confirm_all(context: Context, subject: str) -> None:
    done = await actions.decide_seen(context.moderator, subject, ReviewStatus.CONFIRMED)
    await answer(context, done.text, *done.undo_buttons())


async def ask_reason(context: Context, subject: str) -> None:
    form_id = control_id(Control.DISMISS_ALL, subject)
    await context.open(reason_form(form_id, wording.DISMISS_ALL, wording.ALL_HINT))


async def dismiss_all(context: Context, subject: str, answers: Answers) -> None:
    verdict, reason = ReviewStatus.DISMISSED, chosen_reason(answers)
    done = await actions.decide_seen(context.moderator, subject, verdict, reason)
    await answer(context, done.text, *done.undo_buttons())


async def ask_for_notice(context: Context, subject: str) -> None:
    field = text_field(wording.COOL_DOWN_LABEL, wording.COOL_DOWN_TEXT, wording.COOL_DOWN_HINT)
    form_id = control_id(Control.COOL_DOWN, subject)
    await context.open(Form(form_id, wording.COOL_DOWN_FORM, (field,), "Post"))


async def cool_down(context: Context, subject: str, answers: Answers) -> None:
    await answer(context, await actions.cool_down(context.moderator, subject, typed_text(answers)))


async def ask_how_slow(context: Context, subject: str) -> None:
    options = tuple(Option(str(each), str(each)) for each in actions.SLOW_SECONDS)
    fields = (
        Choice("seconds", wording.SECONDS, options, "30"),
        minutes_field(wording.HOW_LONG, actions.SLOW_MINUTES, 30),
    )
    await context.open(Form(control_id(Control.SLOW_MODE, subject), wording.SLOW_MODE, fields))


async def slow_down(context: Context, subject: str, answers: Answers) -> None:
    seconds = chosen_number(answers, "seconds", actions.SLOW_SECONDS)
    minutes = chosen_number(answers, "minutes", actions.SLOW_MINUTES)
    await answer(context, await actions.slow_down(context.moderator, subject, seconds, minutes))


async def suggest_to_all(context: Context, subject: str) -> None:
    await answer(context, await actions.suggest_to_all(context.moderator, subject))


async def show_timeline(context: Context, subject: str) -> None:
    read, community = context.database.read, context.community
    incident_id, _, page = subject.partition(".")
    incident = await read(actions.find_incident, community, incident_id)
    inside = await read(cards.in_digest, community, incident.id)
    timeline = await with_calm_posts(context.moderator, inside)
    card = timeline_card(incident, timeline, row_id(page) or 1, await read(zone_of, community))
    await context.show(card)


ROUTES: tuple[Route, ...] = (
    ButtonRoute(Control.CONFIRM_ALL, confirm_all, Access.MODERATOR),
    ButtonRoute(Control.DISMISS_ALL, ask_reason, Access.MODERATOR),
    FormRoute(Control.DISMISS_ALL, dismiss_all, Access.MODERATOR),
    ButtonRoute(Control.COOL_DOWN, ask_for_notice, Access.MODERATOR),
    FormRoute(Control.COOL_DOWN, cool_down, Access.MODERATOR),
    ButtonRoute(Control.SLOW_MODE, ask_how_slow, Access.MODERATOR),
    FormRoute(Control.SLOW_MODE, slow_down, Access.MODERATOR),
    ButtonRoute(Control.TIMELINE, show_timeline, Access.MODERATOR),
    ButtonRoute(Control.SUGGEST_ALL, suggest_to_all, Access.MODERATOR),
)
