"""What the adapter itself says to members and operators."""

from core.chat.card import Card, paragraph

NEUTRALIZE_DESCRIPTION = "Get a neutral rewrite of some text, shown only to you"
NEUTRALIZE_TEXT_DESCRIPTION = "The text to rewrite"
FILE_DESCRIPTION = "A text or HTML file, instead of the text"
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

_OPEN_THE_APP = "At https://discord.com/developers/applications open your app"

TOKEN_SUBJECT = "Discord token"
REJECTED = "Discord rejected DISCORD_TOKEN."
TOKEN_FIX = (
    f"{_OPEN_THE_APP}, choose Bot, then Reset Token, and set DISCORD_TOKEN to the new token."
)
BAD_TOKEN = f"{REJECTED} {TOKEN_FIX}"
NETWORK_FIX = "Check the network and POLQUAD_DISCORD_API_URL."

INTENT_SUBJECT = "Discord intent"
NO_INTENT = "Discord will not let the bot read messages."
INTENT_FIX = (
    f"{_OPEN_THE_APP}, choose Bot, turn on Message Content Intent, save, and start the bot again."
)
MISSING_INTENT = f"{NO_INTENT} {INTENT_FIX}"

HAS_ENDPOINT = "Discord sends commands to a web address, and not to the bot."
ENDPOINT_FIX = f"{_OPEN_THE_APP}, and empty Interactions Endpoint URL."

BAD_SHARDS = (
    "Discord refused the bot's shards. Set POLQUAD_DISCORD_SHARD_COUNT to at least one for every "
    "2,500 servers, and to the same number in every process."
)
GATEWAY_REFUSED = "Discord closed the gateway with code {code}, and reconnecting would not help."

PERMISSIONS_FIX = (
    "Allow that for the bot's role in the channel's settings, or invite it again by a link in "
    "docs/discord.md."
)
ROLE_FIX = "Choose another with /polquad settings."
PING_FIX = "In the role's settings, turn on Allow anyone to @mention this role."
NEEDS_TWO_FACTORS = (
    "The server requires two-factor sign-in for moderation, so the bot cannot delete, ban or set "
    "slow mode."
)
TWO_FACTORS_FIX = "Whoever owns the bot's app must turn it on for their own Discord account."
LOWEST_ROLE = "The bot's role is the lowest, so it cannot time out or ban anyone who has a role."
RANK_FIX = "In the server's settings, under Roles, drag it above the members' roles."
THREAD_STAYS = "The empty thread stays, archived, since the bot may not delete one."
