"""Why?, on a `/neutralize` answer."""

from datetime import timedelta

from sqlmodel import Session

from bot.chat.authors.own_requests import current_card, own_request
from bot.chat.context import Context
from bot.chat.rate_limits import spend
from bot.jobs.job import answering
from storage import requests
from storage.tables import Request
from storage.tables.explained import ExplanationState
from storage.throttles import Limit

LIMIT = Limit("why", 10, timedelta(hours=1))


async def ask_why(context: Context, subject: str) -> None:
    def change(session: Session) -> Request:
        request = own_request(session, context, subject)
        if request.may_be_explained:
            spend(session, context, LIMIT)
            request.explanation_state = ExplanationState.WAITING
        return request

    request = await context.database.write(change)
    token = await context.reply(await current_card(context, request))
    if request.awaits_explanation:
        await context.database.write(requests.set_token, context.community, request.id, token)
        await context.scheduler.enqueue([answering(request)])
