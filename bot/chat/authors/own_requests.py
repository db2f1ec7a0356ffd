"""What the buttons on a `/neutralize` answer share."""

from sqlmodel import Session

from bot.chat.authors import words
from bot.chat.authors.request_cards import request_card
from bot.chat.context import Context, NotAllowedError
from bot.chat.controls import row_id
from core.card import Card
from storage import requests
from storage.tables import Request


def own_request(session: Session, context: Context, subject: str) -> Request:
    request = requests.get(session, context.community, row_id(subject) or 0)
    if request is None or request.member_id != context.member.id:
        raise NotAllowedError(words.REQUEST_GONE)
    return request


async def current_card(context: Context, request: Request) -> Card:
    return request_card(request, await context.policy(request.channel_id))
