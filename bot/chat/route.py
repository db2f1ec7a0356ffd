"""What a feature declares so that the router can reach its handlers."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from enum import Enum, auto

from bot.chat.context import Context
from core.card import Answers
from core.message import Message
from core.platform import CommandSpec, MessageActionSpec

# The text is a command's argument or a control's subject.
Handler = Callable[[Context, str], Awaitable[None]]


class Access(Enum):
    """Who may use a route. The router checks this before any handler runs."""

    MEMBER = auto()
    MODERATOR = auto()
    ADMIN = auto()


@dataclass(frozen=True)
class CommandRoute:
    """`/polquad NAME`. `/polquad help` shows its description, so keep that to a few words."""

    spec: CommandSpec
    handler: Handler
    access: Access


@dataclass(frozen=True)
class MessageRoute:
    spec: MessageActionSpec
    handler: Callable[[Context, Message], Awaitable[None]]
    access: Access


@dataclass(frozen=True)
class ButtonRoute:
    action: str
    handler: Handler
    access: Access


@dataclass(frozen=True)
class FormRoute:
    action: str
    handler: Callable[[Context, str, Answers], Awaitable[None]]
    access: Access


Route = CommandRoute | MessageRoute | ButtonRoute | FormRoute
