"""The bot's `Inbound`: hands each event to the listener or to its handler."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import replace

from bot import wording
from bot.chat import routes
from bot.chat.context import Context, NotAllowedError, notice
from bot.chat.controls import read_control_id
from bot.jobs.job import Scheduler
from bot.listener import Listener
from core.card import Answers
from core.message import Community, Message, MessageRef
from core.platform import CommandSpec, Interaction, MessageActionSpec, Platform
from storage import communities
from storage.columns import now
from storage.database import Database


class Router:
    def __init__(
        self,
        database: Database,
        platforms: Mapping[str, Platform],
        scheduler: Scheduler,
        listener: Listener,
    ) -> None:
        self._database = database
        self._platforms = platforms
        self._scheduler = scheduler
        self._listener = listener

    @property
    def subcommands(self) -> Sequence[CommandSpec]:
        return list(routes.SUBCOMMANDS)

    @property
    def message_actions(self) -> Sequence[MessageActionSpec]:
        return list(routes.MESSAGE_ACTIONS)

    async def on_message(self, message: Message) -> None:
        await self._listener.hear(message)

    async def on_edit(self, message: Message) -> None:
        await self._listener.hear(replace(message, edited_at=message.edited_at or now()))

    async def on_delete(self, ref: MessageRef) -> None:
        await self._listener.hear(ref)

    async def on_presence(self, community: Community, *, present: bool) -> None:
        await self._database.write(communities.set_presence, community, present=present)

    async def on_command(self, interaction: Interaction, name: str, argument: str) -> None:
        handler = routes.COMMANDS.get(name, routes.unknown_command)
        await self._handle(interaction, lambda context: handler(context, argument))

    async def on_message_action(
        self, interaction: Interaction, name: str, message: Message
    ) -> None:
        handlers = {spec.name: handler for spec, handler in routes.MESSAGE_ACTIONS.items()}
        handler = handlers.get(name, _unknown_control)
        await self._handle(interaction, lambda context: handler(context, message))

    async def on_button(self, interaction: Interaction, button_id: str) -> None:
        action, subject = read_control_id(button_id)
        handler = routes.BUTTONS.get(action, _unknown_control)
        await self._handle(interaction, lambda context: handler(context, subject))

    async def on_form(self, interaction: Interaction, form_id: str, answers: Answers) -> None:
        action, subject = read_control_id(form_id)
        handler = routes.FORMS.get(action, _unknown_control)
        await self._handle(interaction, lambda context: handler(context, subject, answers))

    async def _handle(
        self, interaction: Interaction, handler: Callable[[Context], Awaitable[None]]
    ) -> None:
        try:
            if (community := interaction.community) is None:
                raise NotAllowedError(wording.COMMUNITY_ONLY)
            platform = self._platforms[community.platform]
            await handler(
                Context(interaction, community, platform, self._database, self._scheduler)
            )
        except NotAllowedError as refusal:
            await interaction.responder.reply(notice(str(refusal)))


async def _unknown_control(*_: object) -> None:
    raise NotAllowedError(wording.UNKNOWN_CONTROL)
