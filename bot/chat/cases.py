"""What every moderator's control does: find the case, change it, and answer."""

from collections.abc import Callable

from sqlmodel import Session

from bot import wording
from bot.chat.context import Context, NotAllowedError
from bot.chat.routes import Control, control_id, row_id
from core.card import Button, Card, paragraph
from core.message import Community
from storage import cases
from storage.tables import Case, SuggestionState

SUGGESTION_FATES = {
    SuggestionState.WAITING: "The suggestion is on its way to the author.",
    SuggestionState.DIRECT: "The author was sent the suggestion by direct message.",
    SuggestionState.INBOX: (
        "The suggestion is in the author's /polquad inbox. They were not messaged, as they have "
        "not opted in or have opted out."
    ),
    SuggestionState.REFUSED: (
        "The suggestion is in the author's /polquad inbox. Their direct messages are closed to me."
    ),
    SuggestionState.UNCERTAIN: (
        "The suggestion is in the author's /polquad inbox. I cannot tell yet whether my direct "
        "message arrived, and I will not send it twice."
    ),
}

QUEUE_BUTTON = Button(control_id(Control.QUEUE, 1), wording.OPEN_QUEUE)


def find_case(session: Session, community: Community, subject: str) -> Case:
    case_id = row_id(subject)
    case = cases.get(session, community, case_id) if case_id else None
    if case is None:
        raise NotAllowedError(wording.NO_CASE)
    if case.is_anonymous:
        raise NotAllowedError(wording.CLOSED_FOR_GOOD.format(id=case.id))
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

    return await context.database.write(transact)


async def answer(context: Context, text: str) -> None:
    await context.reply(Card(wording.NAME, (paragraph(text),), buttons=(QUEUE_BUTTON,)))


def require_rewritable(case: Case) -> None:
    if case.abusive:
        raise NotAllowedError(wording.ABUSE_GETS_NOTHING)
    if not case.is_live:
        raise NotAllowedError(wording.NO_LONGER_STANDS.format(id=case.id))
