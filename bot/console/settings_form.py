"""Tuning's one form. It saves only what was edited, and not over somebody else's change.

A field is named `setting.field`. Beside each setting goes a stamp of what the page showed.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from bot.chat.context import NotAllowedError
from bot.console.picking import known_names, picked
from bot.console.visit import Visit
from bot.features.settings import forms, wording
from bot.features.settings.edits import Entry
from core.chat.card import Answers, Picker
from core.chat.policy import Page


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
            it.news(title, platform)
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
        await forms.store(self.visit.moderator, edited, values, self.channel_id)
        return bool(edited)

    async def _value(self, entry: Entry) -> object:
        answers = dict(entry.edit.values if entry.edit else {})
        current = [entry.own] if isinstance(entry.own, str) else entry.own
        try:
            for field in entry.fields:
                if isinstance(field, Picker):
                    typed = answers.get(field.name, ())
                    answers[field.name] = await picked(self.visit, field, typed, current or ())
            return await entry.value_in(Answers(answers))
        except NotAllowedError as refusal:
            raise NotAllowedError(str(refusal), f"{entry.name}.{refusal.field}") from None


async def settings_form(visit: Visit, channel_id: str | None) -> SettingsForm:
    """With the admin's edits, if it was just posted."""
    cards = {page.value: forms.names_on(page) for page in Page}
    if channel_id:
        cards = dict(forms.CHANNEL_FORMS.values())
    names = [name for card in cards.values() for name in card]
    entries = {}
    for entry in await forms.entries(visit.moderator, names, channel_id):
        seen, posted = visit.typed(f"seen.{entry.name}"), _posted(visit, entry.name)
        entries[entry.name] = entry.answered(visit.database, posted, seen) if seen else entry
    by_title = {title: [entries[name] for name in card] for title, card in cards.items()}
    return SettingsForm(visit, channel_id, by_title)


def _posted(visit: Visit, name: str) -> Answers:
    posted = {
        key.removeprefix(f"{name}."): values
        for key, values in visit.form.values.items()
        if key.startswith(f"{name}.")
    }
    if name == "threshold" and (previewed := visit.form.all("previewed")):
        posted["own_threshold"] = previewed
    return Answers(posted)
