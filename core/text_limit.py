"""The longest text that is read, from chat, a file or the command line."""

# Slack delivers up to 40,000 characters and Discord 4,000, each with as much again forwarded.
MAX_MESSAGE_CHARACTERS = 100_000
