"""The field in which someone edits a rewrite."""

from bot import wording
from bot.chat.context import NotAllowedError
from core.card import Answers, TextInput
from core.cleaning import clean

FIELD = "text"
# The most that a field holds on Slack.
MAX_CHARACTERS = 3000


def text_field(label: str, initial: str, hint: str) -> TextInput:
    return TextInput(FIELD, label, initial, multiline=True, hint=hint)


def typed_text(answers: Answers) -> str:
    text = (answers.one(FIELD) or "").strip()
    if len(text) > MAX_CHARACTERS:
        raise NotAllowedError(wording.TOO_LONG.format(limit=MAX_CHARACTERS))
    if not clean(text):
        raise NotAllowedError(wording.NO_WORDS)
    return text
