"""Try again, on a `/neutralize` answer."""

from sqlmodel import Session

from bot.chat.authors.own_requests import current_card, own_request
from bot.chat.context import Context, NotAllowedError
from bot.chat.neutralize import LIMIT
from bot.chat.rate_limits import spend
from bot.jobs.job import answering
from bot.wording import UNKNOWN_CONTROL
from core.result import Edit
from storage import requests
from storage.tables import Request, RequestState


async def try_again(context: Context, subject: str) -> None:
    request_id, _, edit = subject.partition(".")
    if edit not in list(Edit):
        raise NotAllowedError(UNKNOWN_CONTROL)

    def change(session: Session) -> Request:
        request = own_request(session, context, request_id)
        if request.may_be_posted:
            spend(session, context, LIMIT)
            request.state, request.edit = RequestState.WAITING, Edit(edit)
        return request

    request = await context.database.write(change)
    token = await context.reply(await current_card(context, request))
    if not request.is_finished:
        await context.database.write(requests.set_token, context.community, request.id, token)
        await context.scheduler.enqueue([answering(request)])
