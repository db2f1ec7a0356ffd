"""Tuning's one form. It saves only what was edited, and not over somebody else's change.

A field is named `setting.field`. Beside each setting goes a stamp of what the page showed.
"""

import asyncio
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from bot.chat.context import NotAllowedError
from bot.console.picking import known_names, picked
from bot.console.visit import Visit
from bot.features.settings import fields, forms, wording
from core.chat.card import Answers, Field, Picker
from core.chat.policy import SETTINGS, Page


@dataclass(frozen=True)
class Entry:
    """A setting on the form."""

    name: str
    own: Any
    inherited: Any
    fields: Sequence[Field]
    # The stamps of what is stored now, and of what the admin's page showed.
    stamp: str
    seen: str
    # None unless the admin edited it.
    edit: Answers | None

    @property
    def is_in_conflict(self) -> bool:
        return self.edit is not None and self.seen != self.stamp

    def shown_in(self, field: Field) -> tuple[str, ...]:
        return self.edit.all(field.name) if self.edit else _initial(field)


@dataclass(frozen=True)
class SettingsForm:
    visit: Visit
    channel_id: str | None
    # By the title of their card.
    cards: Mapping[str, Sequence[Entry]]

    @property
    def entries(self) -> list[Entry]:
        return [entry for card in self.cards.values() for entry in card]

    async def names(self) -> dict[str, dict[str, str]]:
        """The names to show and to offer, for each kind of picker."""
        pickers = [it for entry in self.entries for it in entry.fields if isinstance(it, Picker)]
        return {
            picks: await known_names(
                self.visit,
                picks,
                [id_ for it in pickers if it.picks is picks for id_ in it.initial],
            )
            for picks in {picker.picks for picker in pickers}
        }

    def conflict(self) -> str | None:
        """A page that says this carries the new stamps, so that saving again goes through."""
        platform = self.visit.community.platform
        changes = [
            wording.CHANGED_TO.format(
                card=title,
                label=SETTINGS[it.name].label,
                value=fields.shown(it.name, it.inherited if it.own is None else it.own, platform)
                or wording.NONE,
            )
            for title, card in self.cards.items()
            for it in card
            if it.is_in_conflict
        ]
        reason = wording.CONFLICT.format(changes=" ".join(changes))
        return wording.NOT_SAVED.format(reason=reason) if changes else None

    async def save(self) -> bool:
        """Whether anything was edited. A refusal saves nothing."""
        if conflict := self.conflict():
            raise NotAllowedError(conflict)
        edited = [entry for entry in self.entries if entry.edit]
        values = {entry.name: await self._value(entry) for entry in edited}
        before = {entry.name: (entry.own, entry.inherited) for entry in edited}
        if edited:
            await forms.store(self.visit.moderator, values, before, self.channel_id)
        return bool(edited)

    async def _value(self, entry: Entry) -> object:
        answers = dict(entry.edit.values if entry.edit else {})
        current = [entry.own] if isinstance(entry.own, str) else entry.own
        try:
            for field in entry.fields:
                if isinstance(field, Picker):
                    typed = answers.get(field.name, ())
                    answers[field.name] = await picked(self.visit, field, typed, current or ())
            return await asyncio.to_thread(
                fields.read_answer,
                entry.name,
                Answers(answers),
                entry.own,
                entry.inherited,
                in_channel=bool(self.channel_id),
            )
        except NotAllowedError as refusal:
            raise NotAllowedError(str(refusal), f"{entry.name}.{refusal.field}") from None


async def settings_form(visit: Visit, channel_id: str | None) -> SettingsForm:
    """With the admin's edits, if it was just posted."""
    cards = {page.value: forms.names_on(page) for page in Page}
    if channel_id:
        cards = dict(forms.CHANNEL_FORMS.values())
    names = [name for card in cards.values() for name in card]
    stored = await visit.database.read(forms.values_of, visit.community, names, channel_id)
    platform, in_channel = visit.community.platform, bool(channel_id)

    def entry(name: str) -> Entry:
        asked = fields.fields_for(name, *stored[name], platform=platform, in_channel=in_channel)
        stamp = _stamp(visit, Answers({field.name: _initial(field) for field in asked}))
        seen, posted = visit.typed(f"seen.{name}"), _posted(visit, name)
        is_edited = seen and _stamp(visit, posted) not in (seen, stamp)
        return Entry(name, *stored[name], asked, stamp, seen, posted if is_edited else None)

    return SettingsForm(visit, channel_id, {t: list(map(entry, it)) for t, it in cards.items()})


def _initial(field: Field) -> tuple[str, ...]:
    return field.initial if isinstance(field, Picker) else (field.initial or "",)


def _posted(visit: Visit, name: str) -> Answers:
    posted = {
        key.removeprefix(f"{name}."): values
        for key, values in visit.form.values.items()
        if key.startswith(f"{name}.")
    }
    if name == "threshold" and (previewed := visit.form.all("previewed")):
        posted["own_threshold"] = previewed
    return Answers(posted)


def _stamp(visit: Visit, answers: Answers) -> str:
    filled = [(key, it.strip()) for key in answers.values for it in answers.all(key) if it.strip()]
    return visit.database.digest(ascii(sorted(filled)))[:16]
