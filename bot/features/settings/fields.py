"""How each kind of setting is asked for, read and shown."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cache
from typing import Any
from zoneinfo import available_timezones

from bot.chat.context import NotAllowedError
from bot.features.settings import wording
from bot.wording import TOO_LONG, counted
from core.chat.card import Answers, Choice, Field, Option, Picker, Picks, TextInput
from core.chat.policy import SETTINGS, OneOf, Setting, Takes, WholeNumber
from core.compass import MAX_MAGNITUDE
from core.text.cleaning import clean

INHERIT = "inherit"
# The most values that one of Discord's pickers holds.
PICKER_LIMIT = 25

# What a form can show again on Slack.
_MOST_PHRASE_CHARACTERS = 3000
_MOST_SHORT_TEXT_CHARACTERS = 300
_WEB_ADDRESS = re.compile(r"https?://[^\s<>|/][^\s<>|]{2,400}", re.IGNORECASE)
_EXAMPLES = ("Europe/Berlin", "America/New_York")


def fields_for(
    name: str, own: Any, inherited: Any, *, platform: str, in_channel: bool
) -> Sequence[Field]:
    """`own` is None while the setting is inherited."""
    setting, value = SETTINGS[name], inherited if own is None else own
    field, label, hint = setting.asked_as or name, setting.label, setting.hint or None
    inherit_label = wording.COMMUNITYS if in_channel else wording.OPERATORS_DEFAULT
    match setting.kind:
        case Takes.THRESHOLD:
            return _threshold_fields(setting, own, inherit_label.format(value=f"{inherited:g}"))
        case OneOf(options) if in_channel:
            inherit = Option(INHERIT, inherit_label.format(value=options[inherited].value))
            initial = INHERIT if own is None else options[own].value
            return [Choice(field, label, (*options.values(), inherit), initial, hint=hint)]
        case OneOf(options):
            return [Choice(field, label, tuple(options.values()), options[value].value, hint=hint)]
        case WholeNumber(least, most):
            limits = wording.RANGE_HINT.format(least=least, most=most, default=inherited)
            initial, hint = "" if own is None else str(own), f"{limits} {setting.hint}".strip()
            return [TextInput(field, label, initial, required=False, hint=hint)]
        case Takes.TIME_ZONE:
            return [TextInput(field, label, value, hint=hint)]
        case Takes.PHRASES:
            return [TextInput(field, label, "\n".join(value), True, required=False, hint=hint)]
        case Takes.WEB_ADDRESS | Takes.SHORT_TEXT:
            return [TextInput(field, label, value, required=False, hint=hint)]
        case Takes.CHANNEL:
            chosen = (value,) if value else ()
            return [Picker(field, label, Picks.CHANNELS, initial=chosen, required=False, hint=hint)]
        case Picks() as picks:
            label = f"{wording.GROUP[platform].capitalize()}s" if label == "Groups" else label
            return IdList(field, label, picks, setting.hint).fields(value)


def part_for(name: str, answers: Answers) -> Answers:
    """The answers in any field that this setting may have been asked by."""
    field = SETTINGS[name].asked_as or name
    own = field, f"own_{field}", f"{field}_add", f"{field}_remove"
    return Answers({key: answers.all(key) for key in own})


def read_answer(name: str, answers: Answers, own: Any, inherited: Any, in_channel: bool) -> object:
    """The setting's new value. None inherits."""
    setting = SETTINGS[name]
    field = setting.asked_as or name
    text = (answers.one(field) or "").strip()
    match setting.kind:
        case Takes.THRESHOLD:
            return _read_threshold(answers)
        case WholeNumber(least, most):
            if text and not (text.isdecimal() and len(text) < 10 and least <= int(text) <= most):
                raise refusal(
                    wording.BAD_NUMBER.format(label=setting.label, least=least, most=most), field
                )
            return int(text) if text else None
        case Picks() as picks:
            return (
                IdList(field, setting.label, picks, setting.hint).read(answers, own or ()) or None
            )
        case Takes.PHRASES:
            return _read_phrases(text, field) or None
        case Takes.CHANNEL:
            return text or None
        case Takes.SHORT_TEXT:
            if len(text) > _MOST_SHORT_TEXT_CHARACTERS:
                raise refusal(TOO_LONG.format(limit=_MOST_SHORT_TEXT_CHARACTERS), field)
            return " ".join(text.split()) or None
        case Takes.WEB_ADDRESS:
            value: object = _read_address(text, field) if text else None
        case Takes.TIME_ZONE:
            value = _read_time_zone(text, field)
        case OneOf(options):
            meanings = {option.value: meaning for meaning, option in options.items()}
            if text not in (*meanings, INHERIT):
                raise refusal(wording.BAD_CHOICE.format(label=setting.label), field)
            value = meanings.get(text)
    # A default that the form showed and the admin left alone is not a choice.
    return None if own is None and value == inherited and not in_channel else value


def shown(name: str, value: Any, platform: str) -> str:
    match SETTINGS[name].kind:
        case Takes.THRESHOLD:
            return describe_threshold(value)
        case OneOf(options):
            return options[value].label
        case Picks() as picks:
            noun = wording.GROUP[platform] if picks is Picks.GROUPS else "member"
            return counted(len(value), noun) if value else ""
        case Takes.PHRASES:
            return counted(len(value), "phrase") if value else ""
        case Takes.CHANNEL:
            return wording.ANOTHER_CHANNEL if value else wording.POLITICS_WELCOME
    return str(value)


def refusal(reason: str, field: str) -> NotAllowedError:
    return NotAllowedError(wording.NOT_SAVED.format(reason=reason), field)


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


@dataclass(frozen=True)
class Preset:
    value: float
    name: str
    catches: str
    # One sentence serves both sides, so that neither is made the example.
    ending: str

    @property
    def option(self) -> Option:
        label = f"{self.name} ({self.value:g}): {self.catches}"
        return Option(f"{self.value:g}", label, wording.EXAMPLE.format(ending=self.ending))


PRESETS = (Preset(5, *wording.STRICT), Preset(7, *wording.BALANCED), Preset(9, *wording.RELAXED))


def describe_threshold(threshold: float) -> str:
    preset = next((preset for preset in PRESETS if preset.value == threshold), None)
    return f"{threshold:g} ({preset.name.lower()})" if preset else f"{threshold:g}"


def parse_threshold(text: str) -> float:
    """A preset's name or a number."""
    text = text.strip().lower()
    if preset := next((preset for preset in PRESETS if preset.name.lower() == text), None):
        return float(preset.value)
    try:
        value = float(text.replace(",", "."))
    except ValueError:
        raise NotAllowedError(wording.BAD_THRESHOLD) from None
    if not 0 <= value <= MAX_MAGNITUDE:
        raise NotAllowedError(wording.BAD_THRESHOLD)
    return abs(round(value, 2))


def _threshold_fields(
    setting: Setting, own: float | None, inherit_label: str
) -> tuple[Choice, TextInput]:
    options = [preset.option for preset in PRESETS]
    if own is not None and all(own != preset.value for preset in PRESETS):
        options.append(Option(f"{own:g}", wording.OWN_NUMBER.format(value=own)))
    return (
        Choice(
            "threshold",
            setting.label,
            (*options, Option(INHERIT, inherit_label)),
            initial=INHERIT if own is None else f"{own:g}",
            hint=setting.hint,
        ),
        TextInput(
            "own_threshold",
            wording.OTHER_THRESHOLD,
            required=False,
            hint=wording.OTHER_THRESHOLD_HINT,
        ),
    )


def _read_threshold(answers: Answers) -> float | None:
    given = (answers.one("own_threshold") or "").strip() or answers.one("threshold") or ""
    try:
        return None if given == INHERIT else parse_threshold(given)
    except NotAllowedError as error:
        raise refusal(str(error), "own_threshold") from None


def _read_phrases(text: str, field: str) -> list[str]:
    lines = (" ".join(line.split()).strip('"“”') for line in text.splitlines())
    phrases = list(dict.fromkeys(filter(None, lines)))
    if len("\n".join(phrases)) > _MOST_PHRASE_CHARACTERS:
        raise refusal(TOO_LONG.format(limit=_MOST_PHRASE_CHARACTERS), field)
    if wordless := next((phrase for phrase in phrases if not clean(phrase)), None):
        raise refusal(wording.BAD_PHRASE.format(phrase=wordless), field)
    return phrases


def _read_address(text: str, field: str) -> str:
    address = text.strip("<>")
    if not _WEB_ADDRESS.fullmatch(address):
        raise refusal(wording.BAD_ADDRESS, field)
    return address[:5].lower() + address[5:]


def _read_time_zone(text: str, field: str) -> str:
    """Takes "europe/berlin", "New York" and the like."""
    zones = _zones()
    typed = "_".join(text.lower().split())[:64]
    if typed in zones:
        return zones[typed]
    close = [zones[name] for name in get_close_matches(typed, zones, n=2, cutoff=0.8)]
    examples = " or ".join(dict.fromkeys(close or _EXAMPLES))
    raise refusal(wording.BAD_TIME_ZONE.format(examples=examples), field)


@cache
def _zones() -> dict[str, str]:
    # Etc/GMT+2 is two hours behind UTC, which nobody who types "GMT+2" means.
    names = sorted(n for n in available_timezones() if "GMT" not in n or n == "GMT")
    names = [name for name in names if name not in ("localtime", "Factory")]
    cities = {name.rpartition("/")[2].lower(): name for name in reversed(names)}
    return cities | {name.lower(): name for name in names}
