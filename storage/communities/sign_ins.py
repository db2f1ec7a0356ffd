"""One-time links into the console, and the sessions that they become."""

import secrets
from datetime import timedelta

from sqlmodel import Session, col, delete

from core.chat.message import Community
from core.clock import now
from storage import communities
from storage.db.database import Database
from storage.tables import SignIn

LINK_LIFETIME = timedelta(minutes=10)
SESSION_LIFETIME = timedelta(hours=12)


async def new_link(
    database: Database, community: Community | None = None, member_id: str | None = None
) -> str:
    """Return its token. With no member, it is the operator's."""
    token = secrets.token_urlsafe(32)
    link = SignIn(
        token_hash=_hash(database, token),
        is_link=True,
        platform=community.platform if community else None,
        community_id=community.id if community else None,
        member_id=member_id,
        expires_at=now() + LINK_LIFETIME,
    )

    def add(session: Session) -> None:
        if community:
            communities.ensure(session, community)
        session.add(link)

    await database.write(add)
    return token


async def find(database: Database, token: str, *, is_link: bool) -> SignIn | None:
    return await database.read(_unexpired, _hash(database, token), is_link)


async def redeem(database: Database, link_token: str, nonce: str | None = None) -> str | None:
    """Spend a link, and return the token of its session.

    The same page's `nonce` gets the same session again, since a double click loses the first.
    """
    token = database.digest("session", link_token, nonce) if nonce else secrets.token_urlsafe(32)

    def exchange(session: Session) -> str | None:
        link = _unexpired(session, _hash(database, link_token), True)
        if link is None:
            return token if _unexpired(session, _hash(database, token), False) else None
        link.token_hash, link.is_link = _hash(database, token), False
        link.expires_at = now() + SESSION_LIFETIME
        return token

    return await database.write(exchange)


def end(session: Session, ended: SignIn) -> None:
    session.exec(delete(SignIn).where(col(SignIn.token_hash) == ended.token_hash))


def end_all(session: Session, community: Community, member_id: str) -> None:
    theirs = (
        col(SignIn.platform) == community.platform,
        col(SignIn.community_id) == community.id,
        col(SignIn.member_id) == member_id,
    )
    session.exec(delete(SignIn).where(*theirs))


def _unexpired(session: Session, token_hash: str, is_link: bool) -> SignIn | None:
    found = session.get(SignIn, token_hash)
    return found if found and found.is_link == is_link and found.expires_at > now() else None


def _hash(database: Database, token: str) -> str:
    return database.digest("sign-in", token)
