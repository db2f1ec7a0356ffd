"""The slash commands and message commands that the bot registers."""

from dataclasses import replace
from typing import Any

import discord
from discord import app_commands

from adapters.discord import wording
from adapters.discord.errors import log, platform_errors
from adapters.discord.responder import answer
from adapters.discord.text import label
from adapters.discord.translate import load_author, to_file, to_message
from core.chat.platform import CommandSpec, Inbound, Interaction, MessageActionSpec

_DESCRIPTION_LIMIT = 100
_MENU_LABEL_LIMIT = 32

_Command = app_commands.Command[Any, ..., None]


class Commands(app_commands.CommandTree[discord.Client]):
    def __init__(self, client: discord.Client, inbound: Inbound, *, user_install: bool) -> None:
        super().__init__(
            client,
            allowed_contexts=app_commands.AppCommandContext(guild=True),
            allowed_installs=app_commands.AppInstallationType(guild=True),
        )
        neutralize = _neutralize(inbound)
        if user_install:
            neutralize.allowed_installs = app_commands.AppInstallationType(guild=True, user=True)
            neutralize.allowed_contexts = app_commands.AppCommandContext(
                guild=True, dm_channel=True, private_channel=True
            )
        self.add_command(neutralize)
        if inbound.subcommands:
            group = app_commands.Group(name="polquad", description=wording.POLQUAD_DESCRIPTION)
            for spec in inbound.subcommands:
                group.add_command(_subcommand(inbound, spec))
            self.add_command(group)
        for action in inbound.message_actions:
            self.add_command(_message_command(inbound, action))

    async def on_error(
        self, interaction: discord.Interaction, error: app_commands.AppCommandError, /
    ) -> None:
        """Handlers' failures never get here: this is a command that we no longer have."""
        log.failure("command lookup", error)
        await answer(interaction, lambda heard: heard.responder.reply(wording.COMMAND_OUTDATED))


def _neutralize(inbound: Inbound) -> _Command:
    @app_commands.command(description=wording.NEUTRALIZE_DESCRIPTION)
    @app_commands.describe(text=wording.NEUTRALIZE_TEXT_DESCRIPTION)
    async def neutralize(source: discord.Interaction, text: str) -> None:
        await answer(source, lambda heard: inbound.on_command(heard, "neutralize", text))

    return neutralize


def _subcommand(inbound: Inbound, spec: CommandSpec) -> _Command:
    async def with_argument(source: discord.Interaction, argument: str = "") -> None:
        await answer(source, lambda heard: inbound.on_command(heard, spec.name, argument))

    async def with_file(
        source: discord.Interaction, argument: str = "", file: discord.Attachment | None = None
    ) -> None:
        files = (to_file(file),) if file else ()
        await answer(
            source,
            lambda heard: inbound.on_command(replace(heard, files=files), spec.name, argument),
        )

    async def without_argument(source: discord.Interaction) -> None:
        await with_argument(source)

    register = app_commands.command(
        name=spec.name, description=label(spec.description, _DESCRIPTION_LIMIT)
    )
    if spec.argument is None:
        return register(without_argument)
    hint = label(spec.argument_description or spec.argument, _DESCRIPTION_LIMIT)
    described: Any = (
        app_commands.describe(argument=hint, file=wording.FILE_DESCRIPTION)(with_file)
        if spec.takes_file
        else app_commands.describe(argument=hint)(with_argument)
    )
    return register(app_commands.rename(argument=spec.argument)(described))


def _message_command(inbound: Inbound, spec: MessageActionSpec) -> app_commands.ContextMenu:
    async def run(source: discord.Interaction, target: discord.Message) -> None:
        async def handle(heard: Interaction) -> None:
            assert source.guild, "commands are offered in servers only"
            with platform_errors():
                await load_author(target, source.guild)
            message = to_message(target, source.guild.id, source.channel)
            await inbound.on_message_action(heard, spec.name, message)

        await answer(source, handle)

    return app_commands.ContextMenu(name=label(spec.label, _MENU_LABEL_LIMIT), callback=run)
