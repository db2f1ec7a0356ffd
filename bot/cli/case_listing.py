"""Finds, decides and prints the cases for `polquad cases`."""

from collections.abc import AsyncIterable, AsyncIterator, Iterable, Sequence
from dataclasses import asdict, dataclass
from enum import StrEnum
from typing import NamedTuple, TypeVar

import regex
from sqlmodel import Session

from bot import wording
from bot.cli.results import Record, case_rewrite_lines, rewrite_record, verdict_record
from bot.database import open_existing_database
from bot.settings import Settings
from bot.terminal import complain, labelled, one_line, printable, remark, write, write_json
from core.chat.message import Community
from core.errors import InputError
from storage import cases, communities
from storage.cases import CaseFilter, decisions
from storage.columns import DAMAGED
from storage.tables import Case, DismissReason, PostState

E = TypeVar("E", bound=StrEnum)

PAGE_SIZE = 500
PLATFORMS = ("discord", "slack", "file")

CSV_COLUMNS = (
    *("id", "status", "text", "magnitude", "rewrite", "x", "y", "label", "abusive"),
    *("rewrite_state", "post_state", "platform", "community", "channel", "sent_at", "link"),
    *("origin", "opened_at", "decided_at", "dismiss_reason", "suggestion_state", "appeal_state"),
    *("threat", "reasons", "political"),
)

# A spreadsheet may split a cell at another separator than ours, and skip what does not show.
_FORMULA = regex.compile(
    r"^(?=[\s\p{DI}]*[-+=@\uff0d\uff0b\uff1d\uff20])"
    r'|(?<=[;\t\n|])(?=[\p{Zs}\p{DI}"]*(?:[=\uff1d]|[-+@\uff0d\uff0b\uff20]\S))'
)


class Listed(NamedTuple):
    case: Case
    hide_position: bool


def _listed(session: Session, found: Sequence[Case]) -> list[Listed]:
    """A case's text and link identify its author, so its community's choice applies."""
    hiding = {
        community
        for community in {case.community for case in found}
        if communities.policy_for(session, community).hide_positions
    }
    return [Listed(case, case.community in hiding and not case.is_anonymous) for case in found]


def named(choices: type[E], name: str, flag: str) -> E:
    try:
        return choices(name.lower().replace("-", "_"))
    except ValueError:
        names = ", ".join(choice.replace("_", "-") for choice in choices)
        raise InputError(f"{flag} must be one of: {names}.") from None


@dataclass(frozen=True)
class Scope:
    platform: str | None
    community_id: str | None

    def __post_init__(self) -> None:
        if self.platform not in (None, *PLATFORMS):
            raise InputError(f"--platform must be one of: {', '.join(PLATFORMS)}.")

    def communities(self, session: Session) -> list[Community]:
        found = [
            known.community
            for known in communities.known(session)
            if self.platform in (None, known.platform)
            and self.community_id in (None, known.community_id)
        ]
        if self.community_id and not found:
            raise InputError(f"There is no community {self.community_id}.")
        return found


@dataclass(frozen=True)
class Decisions:
    confirm: Sequence[int]
    dismiss: Sequence[int]
    reason: DismissReason | None
    reopen: Sequence[int]

    def __post_init__(self) -> None:
        if bool(self.dismiss) != bool(self.reason):
            raise InputError("--dismiss and --reason go together.")

    def __bool__(self) -> bool:
        return bool(self.confirm or self.dismiss or self.reopen)


async def stored(settings: Settings, scope: Scope, matching: CaseFilter) -> AsyncIterator[Listed]:
    async with open_existing_database(settings) as database:
        for community in await database.read(scope.communities):
            after_id = 0
            while page := await database.read(
                cases.page, community, after_id=after_id, limit=PAGE_SIZE, matching=matching
            ):
                after_id = page[-1].id
                for listed in await database.read(_listed, page):
                    if listed.case.text == DAMAGED:
                        complain(
                            f"The text of case {listed.case.id} is damaged. Run `polquad doctor`."
                        )
                    yield listed


async def decided(settings: Settings, scope: Scope, wanted: Decisions) -> AsyncIterator[Listed]:
    """All of the decisions are made, or none. A running bot's next sweep updates the cards."""
    async with open_existing_database(settings) as database:
        changed = await database.write(_decide, scope, wanted)
    for listed in changed:
        yield listed


def _decide(session: Session, scope: Scope, wanted: Decisions) -> list[Listed]:
    within = scope.communities(session)
    ids = dict.fromkeys((*wanted.reopen, *wanted.confirm, *wanted.dismiss))
    found = {case_id: _find(session, within, case_id) for case_id in ids}
    for case_id, case in found.items():
        if case_id in wanted.reopen and not decisions.reopen(session, case, None):
            raise InputError(f"Case {case_id} is already open. Nothing was changed.")
        if case_id in wanted.confirm and not decisions.confirm(session, case, None):
            raise _already_decided(case)
        reason = wanted.reason if case_id in wanted.dismiss else None
        if reason and not decisions.dismiss(session, case, None, reason):
            raise _already_decided(case)
    return _listed(session, list(found.values()))


def _find(session: Session, within: Sequence[Community], case_id: int) -> Case:
    case = next(filter(None, (cases.get(session, each, case_id) for each in within)), None)
    if case is None:
        raise InputError(f"There is no case {case_id}. Nothing was changed.")
    if case.is_anonymous:
        raise InputError(f"Case {case_id} has expired or been erased. Nothing was changed.")
    return case


def _already_decided(case: Case) -> InputError:
    return InputError(
        f"Case {case.id} is already {case.status}, so reopen it first. Nothing was changed."
    )


async def as_json(found: AsyncIterable[Listed]) -> None:
    async for case, hide_position in found:
        write_json(_record(case, hide_position))


async def as_csv(found: AsyncIterable[Listed]) -> None:
    write(_csv_line(CSV_COLUMNS))
    async for case, hide_position in found:
        record = _record(case, hide_position)
        write(_csv_line(record[column] for column in CSV_COLUMNS))


async def as_text(found: AsyncIterable[Listed]) -> None:
    is_empty = True
    async for case, hide_position in found:
        is_empty = False
        reading = wording.reading(case.score, hide_position=hide_position)
        write(
            one_line(f"Case {case.id} ({_standing(case)}), {case.platform} {case.community_id}"),
            *(labelled("Before", text) for text in case.earlier_texts or ()),
            *([labelled("Before", case.lead_up)] if case.lead_up else ()),
            labelled("Post", case.text or "Expired or erased."),
            *([labelled("Now", case.edited_text)] if case.edited_text else ()),
            labelled("Score", reading if case.is_scored else "Not scored."),
            *case_rewrite_lines(case, hide_position=hide_position),
            "",
        )
    if is_empty:
        remark("There are no cases.")


def _standing(case: Case) -> str:
    notes = (
        (case.status, True),
        *((tag, True) for tag in wording.tags(case.reasons)),
        (f"{case.dismiss_reason}".replace("_", " "), case.dismiss_reason),
        (f"post {case.post_state}", case.post_state is not PostState.FLAGGED),
        (f"appeal {case.appeal_state}", case.appeal_state),
    )
    return ", ".join(note for note, applies in notes if applies)


def _record(case: Case, hide_position: bool) -> Record:
    """Leaves the author out: a list of them would be a count of flags for each member."""
    return {
        "id": case.id,
        "status": case.status,
        "text": case.text,
        "earlier_texts": case.earlier_texts or (),
        "edited_text": case.edited_text,
        "lead_up": case.lead_up,
        **verdict_record(case.verdict, hide_position=hide_position),
        **rewrite_record(case.result, hide_position=hide_position),
        "rewrite_state": case.rewrite_state,
        "post_state": case.post_state,
        "origin": case.origin,
        "actions": [each.act.name.lower() for each in case.actions or () if each.is_done],
        "opened_at": case.opened_at.isoformat(),
        "decided_at": case.decided_at.isoformat() if case.decided_at else None,
        "dismiss_reason": case.dismiss_reason,
        "suggestion_state": case.suggestion_state,
        "appeal_state": case.appeal_state,
        "platform": case.platform,
        "community": case.community_id,
        "channel": case.channel_id,
        "message": None if case.is_anonymous else case.message_id,
        "revision": case.revision,
        "sent_at": case.sent_at.isoformat(),
        "link": case.link,
        "model": case.model,
        "prompt_version": case.prompt_version,
        "usage": asdict(case.usage),
    }


def _csv_line(values: Iterable[object]) -> str:
    return ",".join(_csv_cell(value) for value in values)


def _csv_cell(value: object) -> str:
    if isinstance(value, tuple):
        return " ".join(value)
    if not isinstance(value, str):
        return "" if value is None else str(value)
    cell = _FORMULA.sub("'", printable(value))
    # The csv module would not quote another spreadsheet's separator.
    return '"{}"'.format(cell.replace('"', '""')) if set(cell) & set('",;|\t\r\n') else cell
