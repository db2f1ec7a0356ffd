"""`/neutralize`, `/polquad last`, and the buttons on an answer."""

from dataclasses import replace
from datetime import timedelta

from sqlmodel import Session

from bot import wording as shared
from bot.chat.context import (
    Context,
    NotAllowedError,
    spend,
    text_field,
    typed_text,
    with_pasted_text,
)
from bot.chat.routes import (
    NEUTRALIZE,
    Access,
    ButtonRoute,
    CommandRoute,
    Control,
    FormRoute,
    MessageRoute,
    Route,
    control_id,
    row_id,
)
from bot.features.neutralize import cards, wording
from core.chat.card import Answers, Card, Form, Section, paragraph
from core.chat.message import Message
from core.chat.platform import CommandSpec, MessageActionSpec
from core.rewriting.result import Edit
from core.text.cleaning import clean
from storage import requests
from storage.communities.members import Limit
from storage.tables import ExplanationState, Request, RequestState

# The most that Discord lets a command's option hold.
MAX_CHARACTERS = 6000
REWRITES = Limit("neutralize", 10, timedelta(hours=1))
EXPLANATIONS = Limit("why", 10, timedelta(hours=1))
POSTS = Limit("post", 5, timedelta(minutes=30))


async def neutralize_text(context: Context, text: str, author_id: str | None = None) -> None:
    if len(text) > MAX_CHARACTERS:
        raise NotAllowedError(shared.TOO_LONG.format(limit=MAX_CHARACTERS))
    if not clean(text):
        raise NotAllowedError(wording.NO_TEXT)

    def admit(session: Session) -> Request | None:
        request = requests.add(
            session,
            context.community,
            interaction_id=context.interaction.id,
            channel_id=context.interaction.channel_id,
            thread_id=context.interaction.thread_id,
            member_id=context.member.id,
            author_id=author_id,
            text=text,
        )
        if request:
            spend(session, context, REWRITES)
        return request

    if request := await context.database.write(admit):
        await _show(context, request)


async def neutralize_message(context: Context, message: Message) -> None:
    message = await with_pasted_text(context.platform, message)
    await neutralize_text(context, message.text, message.author.id)


async def show_last(context: Context, _: str) -> None:
    request = await context.database.read(requests.latest, context.community, context.member.id)
    if request is None:
        raise NotAllowedError(wording.NO_REQUEST)
    await context.reply(await _card(context, request))


def _own_request(session: Session, context: Context, subject: str) -> Request:
    request = requests.get(session, context.community, row_id(subject) or 0)
    if request is None or request.member_id != context.member.id:
        raise NotAllowedError(wording.REQUEST_GONE)
    return request


async def _card(context: Context, request: Request) -> Card:
    return cards.request_card(request, await context.database.read(requests.policy_for, request))


async def _show(context: Context, request: Request, *remarks: Section) -> None:
    """Reply with the request as it stands. If work is due, its job will answer on this reply."""
    card = await _card(context, request)
    token = await context.reply(replace(card, sections=(*remarks, *card.sections)))
    if request.is_in_progress:
        current = await context.database.write(requests.set_token, request, token)
        context.scheduler.schedule([current])


async def try_again(context: Context, subject: str) -> None:
    request_id, _, edit = subject.partition(".")
    if edit not in list(Edit):
        raise NotAllowedError(shared.UNKNOWN_CONTROL)

    def change(session: Session) -> Request:
        request = _own_request(session, context, request_id)
        if request.may_be_posted:
            spend(session, context, REWRITES)
            request.state, request.edit = RequestState.WAITING, Edit(edit)
        return request

    await _show(context, await context.database.write(change))


async def ask_why(context: Context, subject: str) -> None:
    def change(session: Session) -> Request:
        request = _own_request(session, context, subject)
        if request.may_be_explained:
            spend(session, context, EXPLANATIONS)
            request.explanation_state = ExplanationState.WAITING
        return request

    await _show(context, await context.database.write(change))


async def open_edit(context: Context, subject: str) -> None:
    request = await context.database.read(_own_request, context, subject)
    if not request.may_be_edited:
        await context.reply(await _card(context, request))
        return
    field = text_field(wording.EDIT_LABEL, request.text_to_post or request.text, wording.EDIT_HINT)
    form = Form(control_id(Control.EDIT, request.id), wording.EDIT_TITLE, (field,))
    await context.open(form)


async def save_edit(context: Context, subject: str, answers: Answers) -> None:
    text = typed_text(answers)

    def change(session: Session) -> Request:
        request = _own_request(session, context, subject)
        if request.may_be_edited:
            requests.save_draft(request, text)
        return request

    await context.reply(await _card(context, await context.database.write(change)))


async def post(context: Context, subject: str) -> None:
    """The checks need a model call, so a job makes them and then posts."""
    request_id, _, shown_draft = subject.partition(".")

    def change(session: Session) -> Request:
        request = _own_request(session, context, request_id)
        if not cards.offers_post(request, requests.policy_for(session, request)):
            raise NotAllowedError(wording.POSTING_OFF)
        if request.may_be_posted and row_id(shown_draft) == request.draft_number:
            spend(session, context, POSTS)
            requests.ask_to_post(request)
        return request

    request = await context.database.write(change)
    remarks = [paragraph(wording.DRAFT_CHANGED)] if request.may_be_posted else []
    await _show(context, request, *remarks)


ROUTES: tuple[Route, ...] = (
    CommandRoute(CommandSpec(NEUTRALIZE, wording.ABOUT_NEUTRALIZE), neutralize_text, Access.MEMBER),
    MessageRoute(
        MessageActionSpec(NEUTRALIZE, wording.NEUTRALIZE_ACTION), neutralize_message, Access.MEMBER
    ),
    CommandRoute(CommandSpec("last", wording.ABOUT_LAST), show_last, Access.MEMBER),
    ButtonRoute(Control.EDIT, open_edit, Access.MEMBER),
    FormRoute(Control.EDIT, save_edit, Access.MEMBER),
    ButtonRoute(Control.POST, post, Access.MEMBER),
    ButtonRoute(Control.AGAIN, try_again, Access.MEMBER),
    ButtonRoute(Control.WHY, ask_why, Access.MEMBER),
)
