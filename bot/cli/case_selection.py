"""The cases that `polquad cases` shows: those that match, or those that it has just decided."""

from collections.abc import AsyncIterator, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple, TypeVar

from sqlmodel import Session

from bot.databases import open_database
from bot.settings import Settings
from core.errors import InputError
from core.message import Community
from storage import cases, communities, decisions
from storage.case_filter import CaseFilter
from storage.tables import Case, DismissReason

E = TypeVar("E", bound=StrEnum)

PAGE_SIZE = 500
PLATFORMS = ("discord", "slack", "file")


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
    async with open_database(settings) as database:
        for community in await database.read(scope.communities):
            after_id = 0
            while page := await database.read(
                cases.page, community, after_id=after_id, limit=PAGE_SIZE, matching=matching
            ):
                after_id = page[-1].id
                for listed in await database.read(_listed, page):
                    yield listed


async def decided(settings: Settings, scope: Scope, wanted: Decisions) -> AsyncIterator[Listed]:
    """All of the decisions are made, or none. A running bot's next sweep updates the cards."""
    async with open_database(settings) as database:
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
