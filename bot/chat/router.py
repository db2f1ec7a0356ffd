"""The bot's `Inbound`: hands each event to the listener or to its handler."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass, replace

from bot import wording
from bot.chat.context import Context, NotAllowedError, notice
from bot.chat.routes import (
    NEUTRALIZE,
    Access,
    ButtonRoute,
    CommandRoute,
    FormRoute,
    MessageRoute,
    Route,
    read_control_id,
    split_community,
)
from bot.chat.sections import compose, headed
from bot.jobs.tasks import Scheduler
from bot.settings import Settings
from core.chat.card import Answers, Card
from core.chat.message import ChannelRef, Community, Message, MessageRef
from core.chat.platform import CommandSpec, Interaction, MessageActionSpec, Platform
from core.clock import now
from storage import communities
from storage.db.database import Database

_AUDIENCES = {
    Access.MEMBER: wording.FOR_MEMBERS,
    Access.MODERATOR: wording.FOR_MODERATORS,
    Access.ADMIN: wording.FOR_ADMINS,
}


@dataclass
class Router:
    routes: Sequence[Route]
    # Is given each post and edit, and a bare reference for a deletion.
    hear: Callable[[Message | MessageRef | ChannelRef], Awaitable[None]]
    database: Database
    platforms: Mapping[str, Platform]
    scheduler: Scheduler
    settings: Settings

    def __post_init__(self) -> None:
        self.routes = routes = with_help(self.routes)
        self._commands = {r.spec.name: r for r in routes if isinstance(r, CommandRoute)}
        self._actions = {r.spec.name: r for r in routes if isinstance(r, MessageRoute)}
        self._buttons = {r.action.value: r for r in routes if isinstance(r, ButtonRoute)}
        self._forms = {r.action.value: r for r in routes if isinstance(r, FormRoute)}

    @property
    def subcommands(self) -> Sequence[CommandSpec]:
        return subcommands(self.routes)

    @property
    def message_actions(self) -> Sequence[MessageActionSpec]:
        return [route.spec for route in self._actions.values()]

    async def on_message(self, message: Message) -> None:
        await self.hear(message)

    async def on_edit(self, message: Message) -> None:
        await self.hear(replace(message, edited_at=message.edited_at or now()))

    async def on_delete(self, ref: MessageRef | ChannelRef) -> None:
        await self.hear(ref)

    async def on_presence(self, community: Community, *, present: bool) -> None:
        await self.database.write(communities.set_presence, community, present=present)

    async def on_command(self, interaction: Interaction, name: str, argument: str) -> None:
        unknown = _help_route(wording.UNKNOWN_COMMAND, self.routes)
        await self._handle(interaction, self._commands.get(name or "help", unknown), argument)

    async def on_message_action(
        self, interaction: Interaction, name: str, message: Message
    ) -> None:
        await self._handle(interaction, self._actions.get(name), message)

    async def on_button(self, interaction: Interaction, button_id: str) -> None:
        await self._handle_control(interaction, self._buttons, button_id)

    async def on_form(self, interaction: Interaction, form_id: str, answers: Answers) -> None:
        await self._handle_control(interaction, self._forms, form_id, answers)

    async def _handle_control(
        self, interaction: Interaction, table: Mapping[str, Route], control: str, *answers: Answers
    ) -> None:
        action, subject = read_control_id(control)
        subject, community_id = split_community(subject)
        route = table.get(action)
        is_for_members = route is not None and route.access is Access.MEMBER
        is_outside = interaction.community is None or not interaction.community.is_in_chat
        if is_outside and community_id and is_for_members:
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
            if route.access is not Access.MEMBER:
                await _require_staff(context, route.access)
            handler: Callable[..., Awaitable[None]] = route.handler
            await handler(context, *arguments)
        except NotAllowedError as refusal:
            responder = interaction.responder
            if not (refusal.field and await responder.reject(refusal.field, str(refusal))):
                await responder.reply(notice(str(refusal)))

    def _context(self, interaction: Interaction) -> Context:
        if (community := interaction.community) is None:
            raise NotAllowedError(wording.COMMUNITY_ONLY)
        platform = self.platforms[community.platform]
        return Context(
            interaction, community, platform, self.database, self.scheduler, self.settings
        )


async def _require_staff(context: Context, access: Access) -> None:
    """Admins and the named moderators. Until any are named, whoever acts in the review channel."""
    if not context.community.is_in_chat:
        raise NotAllowedError(wording.COMMUNITY_ONLY)
    if context.member.is_admin:
        return
    if access is Access.ADMIN:
        raise NotAllowedError(wording.ADMINS_ONLY)
    named = (await context.policy()).moderators
    review_id = await context.database.read(communities.review_channel, context.community)
    if not (context.member in named if named else context.interaction.channel_id == review_id):
        raise NotAllowedError(wording.REVIEWERS_ONLY)


def with_help(routes: Sequence[Route]) -> list[Route]:
    everything = list(routes)
    everything.append(_help_route(wording.HELP, everything))
    return everything


def subcommands(routes: Sequence[Route]) -> list[CommandSpec]:
    """What the platforms register under `/polquad`."""
    commands = (route.spec for route in routes if isinstance(route, CommandRoute))
    return [spec for spec in commands if spec.name != NEUTRALIZE]


def _help_route(introduction: str, routes: Sequence[Route]) -> CommandRoute:
    async def show(context: Context, _: str) -> None:
        await context.reply(help_card(introduction, routes))

    return CommandRoute(CommandSpec("help", wording.ABOUT_HELP), show, Access.MEMBER)


def help_card(introduction: str, routes: Sequence[Route]) -> Card:
    commands = [route for route in routes if isinstance(route, CommandRoute)]
    labels = [route.spec.label for route in routes if isinstance(route, MessageRoute)]
    lines = {
        access: [_line(route.spec) for route in commands if route.access is access]
        for access in _AUDIENCES
    }
    lines[Access.MEMBER].append(wording.IN_MESSAGE_MENU.format(labels=", ".join(labels)))
    groups = (headed(heading, "\n".join(lines[access])) for access, heading in _AUDIENCES.items())
    return compose(wording.NAME, introduction, *groups, footer=wording.HELP_FOOTER)


def _line(spec: CommandSpec) -> str:
    name = f"/{spec.name}" if spec.name == NEUTRALIZE else f"/polquad {spec.name}"
    return f"{name}: {spec.description}"
