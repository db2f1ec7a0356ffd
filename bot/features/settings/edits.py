"""Tells what an admin edited on a form, and whether somebody else changed it meanwhile.

A form carries a stamp of what it showed for each setting, in chat as in the console.
"""

import asyncio
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

from bot.features.settings import fields, wording
from core.chat.card import Answers, Field, Picker
from core.chat.policy import SETTINGS
from storage.db.database import Database

# In a form's id, this comes before each stamp. Discord allows the id 100 characters.
STAMP_MARK = "~"
_STAMP_LENGTH = 8


@dataclass(frozen=True)
class Entry:
    """A setting on a form."""

    name: str
    own: Any
    inherited: Any
    in_channel: bool
    fields: Sequence[Field]
    # Of what is stored now.
    stamp: str
    # None unless the admin edited it.
    edit: Answers | None = None
    is_in_conflict: bool = False

    def answered(self, database: Database, answers: Answers, seen: str) -> Self:
        """`seen` is the stamp that the form carried."""
        if stamp_of(database, answers) in (seen, self.stamp):
            return self
        return replace(self, edit=answers, is_in_conflict=seen != self.stamp)

    async def value_in(self, answers: Answers) -> object:
        """Off the loop, since the first time zone is looked up on the disk."""
        return await asyncio.to_thread(
            fields.read_answer, self.name, answers, self.own, self.inherited, self.in_channel
        )

    def shown_in(self, field: Field) -> tuple[str, ...]:
        return (self.edit or prefilled([field])).all(field.name)

    def news(self, card: str, platform: str) -> str:
        value = fields.shown(self.name, self.inherited if self.own is None else self.own, platform)
        label = SETTINGS[self.name].label
        return wording.CHANGED_TO.format(card=card, label=label, value=value or wording.NONE)


def prefilled(asked: Iterable[Field]) -> Answers:
    return Answers(
        {it.name: it.initial if isinstance(it, Picker) else (it.initial or "",) for it in asked}
    )


def stamp_of(database: Database, answers: Answers) -> str:
    filled = [(key, it.strip()) for key in answers.values for it in answers.all(key) if it.strip()]
    return database.digest(ascii(sorted(filled)))[:_STAMP_LENGTH]
