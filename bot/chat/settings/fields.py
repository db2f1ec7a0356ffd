"""Kinds of setting that more than one form has, and how their answers are read."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import TypeVar

from bot.chat.context import NotAllowedError
from bot.chat.settings import wording
from core.card import Answers, Choice, Option, Picker, Picks, TextInput
from core.policy import Mode

T = TypeVar("T")

INHERIT = "inherit"
# The most values that one of Discord's pickers holds.
PICKER_LIMIT = 25


def refusal(reason: str) -> NotAllowedError:
    return NotAllowedError(wording.NOT_SAVED.format(reason=reason))


def chosen(answers: Answers, name: str, label: str, meanings: Mapping[str, T]) -> T:
    answer = answers.one(name) or ""
    if answer not in meanings:
        raise refusal(wording.BAD_CHOICE.format(label=label))
    return meanings[answer]


def mode_field(initial: Mode | None, *, inherit_label: str | None = None) -> Choice:
    options = [Option(mode.value, mode.title(), meaning) for mode, meaning in wording.MODES.items()]
    if inherit_label:
        options.append(Option(INHERIT, inherit_label))
    return Choice("mode", wording.MODE, tuple(options), initial.value if initial else INHERIT)


def read_mode(answers: Answers) -> Mode | None:
    return chosen(answers, "mode", wording.MODE, {INHERIT: None, **{m.value: m for m in Mode}})


@dataclass(frozen=True)
class WholeNumber:
    """Left empty, it is inherited."""

    name: str
    label: str
    least: int
    most: int
    hint: str = ""

    def field(self, own: int | None, inherited: int) -> TextInput:
        limits = wording.RANGE_HINT.format(least=self.least, most=self.most, default=inherited)
        initial = "" if own is None else str(own)
        hint = f"{limits} {self.hint}".strip()
        return TextInput(self.name, self.label, initial, required=False, hint=hint)

    def read(self, answers: Answers) -> int | None:
        text = (answers.one(self.name) or "").strip()
        if not text:
            return None
        if not (text.isdecimal() and len(text) < 10 and self.least <= int(text) <= self.most):
            raise refusal(
                wording.BAD_NUMBER.format(label=self.label, least=self.least, most=self.most)
            )
        return int(text)


CARDS_PER_HOUR = WholeNumber(
    "cards_per_hour", wording.CARDS_PER_HOUR, 1, 1000, wording.CARDS_PER_HOUR_HINT
)


@dataclass(frozen=True)
class IdList:
    """A list that one picker edits, until it fills that. Then one adds and another removes."""

    name: str
    label: str
    picks: Picks
    hint: str

    def fields(self, current: Collection[str]) -> tuple[Picker, ...]:
        if len(current) < PICKER_LIMIT:
            return (self._picker(self.name, self.label, self.hint, tuple(sorted(current))),)
        hint = wording.LONG_LIST_HINT.format(count=len(current))
        return (
            self._picker(f"{self.name}_add", wording.ADD.format(label=self.label), hint),
            self._picker(f"{self.name}_remove", wording.REMOVE.format(label=self.label), hint),
        )

    def read(self, answers: Answers, current: Collection[str]) -> list[str]:
        add, remove = f"{self.name}_add", f"{self.name}_remove"
        # The list may have grown or shrunk since the form was opened.
        is_partial = len(current) >= PICKER_LIMIT or {add, remove} & answers.values.keys()
        kept = set(current) - set(answers.all(remove)) if is_partial else set()
        return sorted({*kept, *answers.all(add), *answers.all(self.name)})

    def _picker(self, name: str, label: str, hint: str, initial: tuple[str, ...] = ()) -> Picker:
        return Picker(name, label, self.picks, True, initial, required=False, hint=hint)
