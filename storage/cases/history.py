"""What moderators confirmed and did about one member. It lasts for the community's retention."""

from dataclasses import dataclass
from typing import Self

from sqlmodel import Session, col

from core.chat.message import Community
from core.chat.policy import Policy
from storage.tables import Case, KeptSanction, ReviewStatus


@dataclass(frozen=True)
class History:
    """Newest first."""

    cases: tuple[Case, ...] = ()
    kept: tuple[KeptSanction, ...] = ()

    def __bool__(self) -> bool:
        return bool(self.cases or self.kept)

    def without(self, case: Case) -> Self:
        return type(self)(tuple(each for each in self.cases if each.id != case.id), self.kept)

    @property
    def confirmed(self) -> int:
        return sum(case.status is ReviewStatus.CONFIRMED for case in self.cases)

    @property
    def sanctions(self) -> int:
        return len(self.kept) + sum(len(case.sanctions) for case in self.cases)


def history_of(session: Session, community: Community, member_id: str) -> History:
    is_judged = (col(Case.status) == ReviewStatus.CONFIRMED) | col(Case.actions).is_not(None)
    theirs = Case.author_id == member_id, is_judged, Case.status != ReviewStatus.DISMISSED
    found = Case.first(session, community, None, *theirs, order=[col(Case.id).desc()])
    return History(tuple(filter(_counts, found)), tuple(kept_of(session, community, member_id)))


def history_beside(session: Session, case: Case, policy: Policy) -> History | None:
    """Its author's other cases. Somebody at risk is not shown with their record."""
    if not policy.history or case.author_id is None or case.is_no_offence:
        return None
    return history_of(session, case.community, case.author_id).without(case)


def kept_of(session: Session, community: Community, member_id: str) -> list[KeptSanction]:
    theirs, newest_first = KeptSanction.member_id == member_id, col(KeptSanction.at).desc()
    return KeptSanction.first(session, community, None, theirs, order=[newest_first])


def keep_sanctions(session: Session, case: Case) -> None:
    """Call this before the case is made anonymous."""
    is_cleared = case.status is ReviewStatus.DISMISSED and not case.is_no_offence
    if case.author_id is None or is_cleared:
        return
    for each in case.sanctions:
        if each.is_done:
            KeptSanction.add(
                session,
                case.community,
                member_id=case.author_id,
                member_name=case.author_name,
                act=each.act,
                at=each.at,
                length=each.length,
                reason=each.reason or case.offence,
            )


def _counts(case: Case) -> bool:
    is_offence = case.status is ReviewStatus.CONFIRMED and not case.is_no_offence
    return is_offence or bool(case.sanctions)
