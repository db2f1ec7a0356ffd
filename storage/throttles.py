"""Rate limits and cooldowns."""

from dataclasses import dataclass
from datetime import timedelta

from sqlmodel import Session

from core.message import Community
from storage import communities
from storage.columns import now
from storage.tables import ThrottledUse


@dataclass(frozen=True)
class Limit:
    # Different for each thing that is limited.
    name: str
    uses: int
    period: timedelta


def take(session: Session, community: Community, key: str, limit: Limit) -> timedelta | None:
    """Count one use under this key. If none is left, return how long until there is."""
    at = now()
    counted = ThrottledUse.of(community).where(
        ThrottledUse.key == key, ThrottledUse.expires_at > at
    )
    uses = list(session.exec(counted))
    if len(uses) >= limit.uses:
        return min(use.expires_at for use in uses) - at
    communities.ensure(session, community)
    session.add(
        ThrottledUse(
            platform=community.platform,
            community_id=community.id,
            key=key,
            expires_at=at + limit.period,
        )
    )
    return None
