"""The private card: short enough for a phone, with a button for the whole map."""

from collections.abc import Iterator, Sequence

from bot.chat.routes import Control, control_id
from bot.chat.sections import Part, compose, quoted
from bot.features.lens import wording
from bot.wording import excerpt
from core.chat.card import Button, Card, Emphasis, Facts, Quote
from core.lens.framing_map import FramingMap
from storage.tables import LensRequest

_ENTRIES_SHOWN = 3
_ENTRY_CHARACTERS = 200
_SUMMARY_CHARACTERS = 600


def lens_card(request: LensRequest, *, is_paused: bool = False) -> Card:
    if not request.is_finished:
        progress = wording.WORKING.format(done=request.parts_read, parts=request.parts)
        status = wording.PAUSED if is_paused else progress
        check = Button(control_id(Control.MAP, request.id), wording.CHECK)
        return compose(wording.TITLE, status, footer=wording.COMING_BACK, buttons=[check])
    if request.result is None:
        return compose(wording.TITLE, wording.FAILED)
    return compose(
        wording.TITLE,
        *wording.notices(request.result, request.source),
        *_sections(request.result),
        footer=wording.CAVEAT,
        buttons=[Button(control_id(Control.MAP_PAGE, request.id), wording.OPEN, Emphasis.PRIMARY)],
    )


def _sections(framing_map: FramingMap) -> Iterator[Part]:
    findings = framing_map.findings
    yield quoted(wording.SUMMARY, excerpt(framing_map.summary or "", _SUMMARY_CHARACTERS))
    for framing in findings.framings:
        if framing.views:
            yield Quote(wording.FRAMINGS[framing.side], _cut(framing.views[0]))
    yield quoted(wording.OMISSIONS, _cut(framing_map.omission or ""))
    if findings.techniques:
        lines = [wording.technique(each.name, _cut(each.quote)) for each in findings.quotes]
        yield Quote(wording.TECHNIQUES, _first_few(lines))
    yield Facts(
        (
            (wording.DIVERGENCE, wording.index(framing_map.divergence)),
            (wording.MANIPULATION, wording.index(framing_map.manipulation)),
            *([(wording.CLAIMS, str(len(findings.claims)))] if findings.is_framed else []),
        )
    )


def _first_few(lines: Sequence[str]) -> str:
    hidden = len(lines) - _ENTRIES_SHOWN
    more = [wording.MORE.format(count=hidden)] if hidden > 0 else []
    return "\n".join([*lines[:_ENTRIES_SHOWN], *more])


def _cut(text: str) -> str:
    return excerpt(text, _ENTRY_CHARACTERS)
