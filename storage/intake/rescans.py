"""What a scan must not store, because an earlier scan's copy has expired or been erased."""

from collections.abc import Collection
from datetime import datetime

from sqlmodel import Session

from core.chat.message import Community, MessageRef
from core.clock import now
from storage.db.database import digest_in
from storage.intake import receipts
from storage.tables.intake import ErasedAuthor


def note_erasure(session: Session, community: Community, member_id: str) -> None:
    if not community.is_in_chat:
        author_hash = digest_in(session)(receipts.kept_as(community, member_id))
        ErasedAuthor.ensure(session, community, author_hash=author_hash).erased_at = now()


class Gone:
    def __init__(
        self, session: Session, community: Community, refs: Collection[MessageRef]
    ) -> None:
        self._community, self._digest = community, digest_in(session)
        seen = receipts.find_all(session, community, refs)
        self.cases = {ref for ref, receipt in seen.items() if receipt.is_closed}
        erased = session.exec(ErasedAuthor.of(community))
        self._erased_at = {author.author_hash: author.erased_at for author in erased}

    def was_erased(self, author_id: str, sent_at: datetime | None) -> bool:
        """An erasure covers what its member wrote until then, and whatever has no time."""
        erased_at = self._erased_at.get(self._digest(receipts.kept_as(self._community, author_id)))
        return erased_at is not None and (sent_at is None or sent_at <= erased_at)
