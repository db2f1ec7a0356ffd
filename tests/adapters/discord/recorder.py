"""An Inbound that records what it hears and answers as a test tells it to."""

from core.chat.card import Button, Card, Form, TextInput, paragraph
from core.chat.platform import CommandSpec, MessageActionSpec

FORM = Form("v1:edit:7", "Edit", (TextInput("text", "Text"),))


def card(words):
    return Card("Title", (paragraph(words),), buttons=(Button("v1:go:7", "Go"),))


def replying(words):
    return lambda interaction: interaction.responder.reply(card(words))


def opening(form):
    return lambda interaction: interaction.responder.open(form)


class Recorder:
    subcommands = (
        CommandSpec("setup", "Choose the channels"),
        CommandSpec("preview", "Try a threshold", "threshold", "From 0 to 10"),
    )
    message_actions = (MessageActionSpec("neutralize", "Neutralize"),)

    def __init__(self):
        self.messages, self.edits, self.deletions, self.presence = [], [], [], []
        self.interactions, self.requests = [], []
        self.answer = replying("done")

    async def on_message(self, message):
        self.messages.append(message)

    async def on_edit(self, message):
        self.edits.append(message)

    async def on_delete(self, ref):
        self.deletions.append(ref)

    async def on_presence(self, community, *, present):
        self.presence.append((community, present))

    async def on_command(self, interaction, name, argument):
        await self._hear(interaction, "command", name, argument)

    async def on_message_action(self, interaction, name, message):
        await self._hear(interaction, "action", name, message)

    async def on_button(self, interaction, button_id):
        await self._hear(interaction, "button", button_id)

    async def on_form(self, interaction, form_id, answers):
        await self._hear(interaction, "form", form_id, answers)

    async def _hear(self, interaction, *request):
        self.interactions.append(interaction)
        self.requests.append(request)
        if self.answer:
            await self.answer(interaction)
