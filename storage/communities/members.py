"""Members' choice about direct messages, and their rate limits and cooldowns."""

from dataclasses import dataclass
from datetime import timedelta
from enum import StrEnum

from sqlmodel import Session

from core.chat.message import Community
from core.clock import now
from storage import communities
from storage.tables import MemberChoice, ThrottledUse


class OptIn(StrEnum):
    UNSET = "unset"
    IN = "in"
    OUT = "out"


def opt_in(session: Session, community: Community, member_id: str) -> OptIn:
    row = MemberChoice.one(session, community, MemberChoice.member_id == member_id)
    if row is None:
        return OptIn.UNSET
    return OptIn.IN if row.wants_messages else OptIn.OUT


def set_opt_in(session: Session, community: Community, member_id: str, choice: OptIn) -> None:
    if choice is OptIn.UNSET:
        MemberChoice.remove(session, community, MemberChoice.member_id == member_id)
        return
    communities.ensure(session, community)
    MemberChoice.ensure(session, community, member_id=member_id).wants_messages = choice is OptIn.IN


def may_message(session: Session, community: Community, member_id: str) -> bool:
    return takes_messages(community, opt_in(session, community, member_id))


def takes_messages(community: Community, choice: OptIn) -> bool:
    """Discord's rules require an opt-in. On Slack a member is messaged until they opt out."""
    return choice is OptIn.IN or (choice is OptIn.UNSET and community.platform == "slack")


@dataclass(frozen=True)
class Limit:
    # Different for each thing that is limited.
    name: str
    uses: int
    period: timedelta


def count_use(session: Session, community: Community, key: str, limit: Limit) -> timedelta | None:
    """Count one use under this key. If none is left, return how long until there is."""
    at = now()
    counted = ThrottledUse.of(community, ThrottledUse.key == key, ThrottledUse.expires_at > at)
    uses = list(session.exec(counted))
    if len(uses) >= limit.uses:
        return min(use.expires_at for use in uses) - at
    communities.ensure(session, community)
    ThrottledUse.add(session, community, key=key, expires_at=at + limit.period)
    return None
