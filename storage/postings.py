"""A member's edit of their rewrite, and the posting of it. A rewrite is posted once at most."""

from sqlmodel import Session

from storage import requests
from storage.columns import now
from storage.tables import PostingState, Request


def save_draft(request: Request, text: str) -> None:
    request.draft, request.posting_state = text, None
    request.draft_number += 1


def ask(request: Request) -> None:
    request.posting_state, request.posting_asked_at = PostingState.WAITING, now()


def advance(session: Session, as_read: Request, before: PostingState, after: PostingState) -> bool:
    """False when the request has moved on or has been erased."""
    request = requests.get(session, as_read.community, as_read.id)
    if request is None or request.posting_state is not before:
        return False
    request.posting_state = after
    return True
