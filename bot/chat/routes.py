"""Every command, message action, button and form. Both platforms register what is listed here."""

from collections.abc import Awaitable, Callable

from bot import wording
from bot.chat import neutralize, review, setup
from bot.chat.context import Context
from bot.chat.controls import Action
from core.card import Answers, Card, paragraph
from core.message import Message
from core.platform import CommandSpec, MessageActionSpec

# The text is a command's argument or a control's subject.
Handler = Callable[[Context, str], Awaitable[None]]
MessageHandler = Callable[[Context, Message], Awaitable[None]]
FormHandler = Callable[[Context, str, Answers], Awaitable[None]]


async def show_help(context: Context, _: str) -> None:
    await context.reply(_help_card(wording.HELP))


async def unknown_command(context: Context, _: str) -> None:
    await context.reply(_help_card(wording.UNKNOWN_COMMAND))


SUBCOMMANDS: dict[CommandSpec, Handler] = {
    CommandSpec("setup", wording.ABOUT_SETUP): setup.open_form,
    CommandSpec("last", wording.ABOUT_LAST): neutralize.show_last,
    CommandSpec("help", wording.ABOUT_HELP): show_help,
}
COMMANDS: dict[str, Handler] = {
    "": show_help,
    "neutralize": neutralize.neutralize_text,
    **{spec.name: handler for spec, handler in SUBCOMMANDS.items()},
}
MESSAGE_ACTIONS: dict[MessageActionSpec, MessageHandler] = {
    MessageActionSpec("neutralize", wording.NEUTRALIZE_ACTION): neutralize.neutralize_message,
}
BUTTONS: dict[str, Handler] = {Action.PERSPECTIVES: review.show_perspectives}
FORMS: dict[str, FormHandler] = {Action.SETUP: setup.submit}


def _help_card(introduction: str) -> Card:
    sections = (
        paragraph(introduction),
        paragraph(wording.ABOUT_NEUTRALIZE, heading="/neutralize"),
        paragraph(wording.ABOUT_NEUTRALIZE_ACTION, heading=wording.NEUTRALIZE_ACTION),
        *(paragraph(spec.description, heading=f"/polquad {spec.name}") for spec in SUBCOMMANDS),
    )
    return Card(wording.NAME, sections, footer=wording.HELP_FOOTER)
