"""Edit and Post, on a `/neutralize` answer."""

from dataclasses import replace
from datetime import timedelta

from sqlmodel import Session

from bot.chat.authors import words
from bot.chat.authors.own_requests import current_card, own_request
from bot.chat.context import Context
from bot.chat.controls import Action, control_id, row_id
from bot.chat.rate_limits import spend
from bot.chat.typed_text import text_field, typed_text
from bot.jobs.job import answering
from core.card import Answers, Form, paragraph
from storage import postings, requests
from storage.tables import Request
from storage.throttles import Limit

LIMIT = Limit("post", 5, timedelta(minutes=30))


async def open_form(context: Context, subject: str) -> None:
    request = await context.database.read(own_request, context, subject)
    if not request.may_be_posted:
        await context.reply(await current_card(context, request))
        return
    field = text_field(words.EDIT_LABEL, request.text_to_post or "", words.EDIT_HINT)
    form = Form(control_id(Action.EDIT, request.id), words.EDIT_TITLE, (field,))
    await context.interaction.responder.open(form)


async def save_edit(context: Context, subject: str, answers: Answers) -> None:
    text = typed_text(answers)

    def change(session: Session) -> Request:
        request = own_request(session, context, subject)
        if request.may_be_posted:
            postings.save_draft(request, text)
        return request

    await context.reply(await current_card(context, await context.database.write(change)))


async def post(context: Context, subject: str) -> None:
    """The checks need a model call, so a job makes them and then posts."""
    request_id, _, shown_draft = subject.partition(".")

    def change(session: Session) -> tuple[Request, bool]:
        request = own_request(session, context, request_id)
        is_asked = request.may_be_posted and row_id(shown_draft) == request.draft_number
        if is_asked:
            spend(session, context, LIMIT)
            postings.ask(request)
        return request, is_asked

    request, is_asked = await context.database.write(change)
    card = await current_card(context, request)
    if request.may_be_posted:
        card = replace(card, sections=(paragraph(words.DRAFT_CHANGED), *card.sections))
    token = await context.reply(card)
    if is_asked:
        await context.database.write(requests.set_token, context.community, request.id, token)
        await context.scheduler.enqueue([answering(request)])
