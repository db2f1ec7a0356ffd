"""Receipts, and the daily counts that move with them."""

import hashlib
from collections import Counter
from collections.abc import Collection
from datetime import date, datetime, tzinfo

from sqlmodel import Session, col, delete, func, select, update

from core.chat.message import FILE_PLATFORM, Community, Message, MessageRef
from core.clock import now
from core.scoring.verdict import Verdict
from storage.tables import RECEIPT_LIFETIME, DailyCount, Outcome, Receipt


class Tally:
    """Gathers changes to the counts, so that a batch writes each row once."""

    def __init__(self) -> None:
        self._changes: Counter[tuple[date, str, Outcome]] = Counter()

    def add(self, day: date, channel_id: str, outcome: Outcome, messages: int) -> None:
        self._changes[day, channel_id, outcome] += messages

    def save(self, session: Session, community: Community) -> None:
        for (day, channel_id, outcome), messages in self._changes.items():
            if messages:
                key = {"day": day, "channel_id": channel_id, "outcome": outcome}
                DailyCount.ensure(session, community, **key).messages += messages
        self._changes.clear()


def totals(session: Session, community: Community) -> Counter[Outcome]:
    messages: Counter[Outcome] = Counter()
    for row in session.exec(DailyCount.of(community)):
        messages[row.outcome] += row.messages
    return +messages


def find_all(
    session: Session, community: Community, refs: Collection[MessageRef]
) -> dict[MessageRef, Receipt]:
    ids = {kept_as(community, ref.id): ref.id for ref in refs}
    in_channels = col(Receipt.channel_id).in_({ref.channel_id for ref in refs})
    rows = session.exec(Receipt.of(community, in_channels, col(Receipt.message_id).in_(ids)))
    return {MessageRef(community, row.channel_id, ids[row.message_id]): row for row in rows}


def kept_as(community: Community, name: str) -> str:
    """A file's ids and names are kept for as long as its community, so only as hashes."""
    if community.is_in_chat:
        return name
    return hashlib.sha256(f"{community.id}\0{name}".encode()).hexdigest()[:32]


def home_channel(session: Session, community: Community, channel_id: str) -> str:
    """A thread's parent, if a post in it has been seen. Otherwise the channel itself."""
    seen = Receipt.one(session, community, Receipt.channel_id == channel_id)
    return seen.home_channel_id if seen else channel_id


def issue(
    session: Session,
    message: Message,
    text_hash: str,
    outcome: Outcome,
    *,
    replacing: Receipt | None,
    tally: Tally,
    zone: tzinfo,
    verdict: Verdict | None = None,
    scorer: str | None = None,
) -> Receipt:
    ref = message.ref
    receipt = replacing or Receipt.add(
        session,
        ref.community,
        channel_id=ref.channel_id,
        message_id=kept_as(ref.community, ref.id),
        home_channel_id=message.home_channel_id,
        day=message.sent_at.astimezone(zone).date(),
        text_hash=text_hash,
        outcome=outcome,
    )
    if replacing:
        _count(receipt, tally, -1)
    if receipt.text_hash != text_hash:
        receipt.revision += 1
    receipt.text_hash = text_hash
    receipt.edited_at = message.edited_at
    receipt.expires_at = now() + RECEIPT_LIFETIME
    _record(receipt, outcome, verdict, scorer)
    _count(receipt, tally, +1)
    return receipt


def settle(
    session: Session,
    ref: MessageRef,
    outcome: Outcome,
    verdict: Verdict | None = None,
    scorer: str | None = None,
) -> None:
    if receipt := find_all(session, ref.community, [ref]).get(ref):
        tally = Tally()
        _count(receipt, tally, -1)
        _record(receipt, outcome, verdict, scorer)
        _count(receipt, tally, +1)
        tally.save(session, ref.community)


def forget_score(session: Session, ref: MessageRef) -> None:
    """For a post known to be an erased member's. The receipt still stops a redelivery."""
    if receipt := find_all(session, ref.community, [ref]).get(ref):
        _record(receipt, receipt.outcome, None, None)


def close(session: Session, ref: MessageRef) -> None:
    """For a post whose case is about to lose its id, and so cannot be found by a later scan."""
    if receipt := find_all(session, ref.community, [ref]).get(ref):
        receipt.is_closed = True


def expire(session: Session, at: datetime) -> None:
    is_due = col(Receipt.expires_at) <= at
    session.exec(delete(Receipt).where(is_due, col(Receipt.platform) != FILE_PLATFORM))
    session.exec(update(Receipt).where(is_due).values(x=None, y=None, scorer=None, expires_at=None))


def _record(
    receipt: Receipt, outcome: Outcome, verdict: Verdict | None, scorer: str | None
) -> None:
    receipt.outcome, score = outcome, verdict.score if verdict else None
    receipt.x, receipt.y = (score.position.x, score.position.y) if score else (None, None)
    receipt.is_always_flagged = bool(verdict and verdict.is_always_flagged)
    receipt.scorer = scorer


def _count(receipt: Receipt, tally: Tally, messages: int) -> None:
    tally.add(receipt.day, receipt.home_channel_id, receipt.outcome, messages)


def messages_in_chat(session: Session) -> Counter[Outcome]:
    totals = (
        select(DailyCount.outcome, func.sum(DailyCount.messages))
        .where(DailyCount.platform != FILE_PLATFORM)
        .group_by(col(DailyCount.outcome))
    )
    return Counter({Outcome(outcome): int(messages) for outcome, messages in session.exec(totals)})
