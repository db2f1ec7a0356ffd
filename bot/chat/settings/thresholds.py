"""Named thresholds, and the fields that choose one."""

from dataclasses import dataclass

from bot.chat.context import NotAllowedError
from bot.chat.settings import wording
from bot.chat.settings.fields import INHERIT, refusal
from core.card import Answers, Choice, Option, TextInput
from core.compass import MAX_MAGNITUDE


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


def describe(threshold: float) -> str:
    preset = next((preset for preset in PRESETS if preset.value == threshold), None)
    return f"{threshold:g} ({preset.name.lower()})" if preset else f"{threshold:g}"


def parse(text: str) -> float:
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


def fields(own: float | None, inherit_label: str) -> tuple[Choice, TextInput]:
    options = [preset.option for preset in PRESETS]
    if own is not None and all(own != preset.value for preset in PRESETS):
        options.append(Option(f"{own:g}", wording.OWN_NUMBER.format(value=own)))
    return (
        Choice(
            "threshold",
            wording.THRESHOLD,
            (*options, Option(INHERIT, inherit_label)),
            initial=INHERIT if own is None else f"{own:g}",
            hint=wording.THRESHOLD_HINT,
        ),
        TextInput(
            "own_threshold",
            wording.OTHER_THRESHOLD,
            required=False,
            hint=wording.OTHER_THRESHOLD_HINT,
        ),
    )


def read(answers: Answers) -> float | None:
    given = (answers.one("own_threshold") or "").strip() or answers.one("threshold") or ""
    try:
        return None if given == INHERIT else parse(given)
    except NotAllowedError as error:
        raise refusal(str(error)) from None
