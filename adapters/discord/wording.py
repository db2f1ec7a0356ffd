"""What the adapter itself says to members and operators."""

from core.card import Card, paragraph

NEUTRALIZE_DESCRIPTION = "Get a neutral rewrite of some text, shown only to you"
NEUTRALIZE_TEXT_DESCRIPTION = "The text to rewrite"
POLQUAD_DESCRIPTION = "Set up and use POLQUAD"

FAILED = Card(
    "Something went wrong",
    (paragraph("Please try again. If it keeps happening, tell whoever runs this bot."),),
)
FORM_TOO_LATE = Card(
    "Please try again",
    (paragraph("The bot was busy, and Discord only opens a form within 3 seconds."),),
)
COMMAND_OUTDATED = Card(
    "That command has changed",
    (paragraph("Reload Discord to get the current commands, then try again."),),
)

BAD_TOKEN = (
    "Discord rejected DISCORD_TOKEN. At https://discord.com/developers/applications open your "
    "app, choose Bot, then Reset Token, and set DISCORD_TOKEN to the new token."
)
MISSING_INTENT = (
    "Discord will not let the bot read messages. At https://discord.com/developers/applications "
    "open your app, choose Bot, turn on Message Content Intent, save, and start the bot again."
)
GATEWAY_REFUSED = "Discord closed the gateway with code {code}, and reconnecting would not help."
