"""The buttons on a case's card."""

from bot import wording
from bot.chat.case_cards import perspectives_card
from bot.chat.context import Context, NotAllowedError
from bot.chat.controls import Action, row_id
from bot.chat.route import Access, ButtonRoute, Route
from storage import cases
from storage.tables import Case


async def show_perspectives(context: Context, subject: str) -> None:
    await context.reply(perspectives_card(await _case_under_review(context, subject)))


async def _case_under_review(context: Context, subject: str) -> Case:
    case_id = row_id(subject)
    case = await context.database.read(cases.get, context.community, case_id) if case_id else None
    if case is None:
        raise NotAllowedError(wording.NO_CASE)
    return case


ROUTES: tuple[Route, ...] = (ButtonRoute(Action.PERSPECTIVES, show_perspectives, Access.MODERATOR),)
