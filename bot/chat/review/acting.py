"""What every moderator's control does: find the case, change it, and answer."""

from collections.abc import Callable

from sqlmodel import Session

from bot import wording
from bot.chat.context import Context, NotAllowedError
from bot.chat.controls import Action, control_id, row_id
from bot.chat.review import words
from bot.jobs.job import due_for
from core.card import Button, Card, paragraph
from core.message import Community
from storage import cases
from storage.tables import Case

QUEUE_BUTTON = Button(control_id(Action.QUEUE, 1), words.OPEN_QUEUE)


def find_case(session: Session, community: Community, subject: str) -> Case:
    case_id = row_id(subject)
    case = cases.get(session, community, case_id) if case_id else None
    if case is None:
        raise NotAllowedError(wording.NO_CASE)
    if case.is_anonymous:
        raise NotAllowedError(words.CLOSED_FOR_GOOD.format(id=case.id))
    return case


async def read_case(context: Context, subject: str) -> Case:
    return await context.database.read(find_case, context.community, subject)


async def change_case(
    context: Context, subject: str, change: Callable[[Session, Case], None]
) -> Case:
    """Check and change under the write lock, so that of two clicks at once only one wins."""

    def transact(session: Session) -> Case:
        case = find_case(session, context.community, subject)
        change(session, case)
        return case

    case = await context.database.write(transact)
    await context.scheduler.enqueue(due_for(case))
    return case


async def answer(context: Context, text: str) -> None:
    await context.reply(Card(wording.NAME, (paragraph(text),), buttons=(QUEUE_BUTTON,)))
