"""The bot's `Inbound`: hands each event to the listener or to its handler."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import replace

from bot import wording
from bot.chat import routes
from bot.chat.access import require_admin, require_moderator
from bot.chat.context import Context, NotAllowedError, notice
from bot.chat.controls import read_control_id, split_community
from bot.chat.route import Access, Route
from bot.jobs.job import Scheduler
from bot.listener import Listener
from bot.settings import Settings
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
        settings: Settings,
    ) -> None:
        self._database = database
        self._platforms = platforms
        self._scheduler = scheduler
        self._listener = listener
        self._settings = settings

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
        await self._handle(interaction, routes.command(name), argument)

    async def on_message_action(
        self, interaction: Interaction, name: str, message: Message
    ) -> None:
        await self._handle(interaction, routes.MESSAGE_ROUTES.get(name), message)

    async def on_button(self, interaction: Interaction, button_id: str) -> None:
        await self._handle_control(interaction, routes.BUTTONS, button_id)

    async def on_form(self, interaction: Interaction, form_id: str, answers: Answers) -> None:
        await self._handle_control(interaction, routes.FORMS, form_id, answers)

    async def _handle_control(
        self, interaction: Interaction, table: Mapping[str, Route], control: str, *answers: Answers
    ) -> None:
        action, subject = read_control_id(control)
        subject, community_id = split_community(subject)
        route = table.get(action)
        is_for_members = route is not None and route.access is Access.MEMBER
        if interaction.community is None and community_id and is_for_members:
            community = Community(interaction.platform, community_id)
            interaction = replace(interaction, community=community)
        await self._handle(interaction, route, subject, *answers)

    async def _handle(
        self, interaction: Interaction, route: Route | None, *arguments: object
    ) -> None:
        try:
            if route is None:
                raise NotAllowedError(wording.UNKNOWN_CONTROL)
            context = self._context(interaction)
            if route.access is Access.ADMIN:
                require_admin(context)
            elif route.access is Access.MODERATOR:
                await require_moderator(context)
            handler: Callable[..., Awaitable[None]] = route.handler
            await handler(context, *arguments)
        except NotAllowedError as refusal:
            await interaction.responder.reply(notice(str(refusal)))

    def _context(self, interaction: Interaction) -> Context:
        if (community := interaction.community) is None:
            raise NotAllowedError(wording.COMMUNITY_ONLY)
        platform = self._platforms[community.platform]
        return Context(
            interaction, community, platform, self._database, self._scheduler, self._settings
        )
