"""Records a batch in one commit: its receipts, the posts that must wait, and the cases."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import timedelta

from sqlmodel import Session

from bot.features.flagging.scoring import Scored
from bot.features.flagging.screening import Arrival
from core.chat.message import Community
from core.chat.policy import Mode
from core.clock import now
from storage import cases, communities
from storage.communities import members, notices, zone_of
from storage.communities.members import Limit
from storage.db.database import Database
from storage.intake import pending, receipts
from storage.intake.receipts import Tally
from storage.tables import Outcome, PendingPost, Pointer, Receipt, Topic

POINTERS = Limit("pointer", 1, timedelta(hours=6))


@dataclass(frozen=True)
class Admission:
    outcome: Outcome
    # Set when the message now needs a score.
    post: PendingPost | None = None
    # Set when it has one already.
    scored: Scored | None = None
    pointer: Pointer | None = None


class _Room:
    """What the communities' backlogs have left. Each is counted once a batch, and only if asked."""

    def __init__(self, session: Session, limit: int | None) -> None:
        self._session = session
        self._limit = limit
        self._waiting: dict[Community, int] = {}
        self.shed: Counter[Community] = Counter()

    def take(self, community: Community) -> bool:
        if self._limit is None:
            return True
        if community not in self._waiting:
            self._waiting[community] = pending.count_unscored(self._session, community)
        if self._waiting[community] >= self._limit:
            self.shed[community] += 1
            return False
        self._waiting[community] += 1
        return True


def record_batch(
    session: Session,
    database: Database,
    batch: Sequence[Arrival],
    backlog_limit: int | None,
    *,
    again: bool,
) -> list[Admission]:
    room = _Room(session, backlog_limit)
    tallies: defaultdict[Community, Tally] = defaultdict(Tally)
    refs = [item.message.ref for item in batch]
    seen, zones = {}, {}
    for community in {ref.community for ref in refs}:
        communities.ensure(session, community)
        zones[community] = zone_of(session, community)
        seen.update(receipts.find_all(session, community, refs))

    admissions = []
    for item in batch:
        message, ref = item.message, item.message.ref
        earlier = seen.get(ref)
        if earlier and not again and not _is_new_revision(item, earlier):
            admissions.append(Admission(earlier.outcome))
            continue
        was_waiting = earlier is not None and earlier.outcome is Outcome.WAITING
        if earlier and earlier.outcome in (Outcome.WAITING, Outcome.FAILED):
            pending.discard(session, ref)
        # However harmless an edit looks, its case needs the new text and score.
        edits_case = (message.edited_at or message.copy_of_id) and cases.for_message(session, ref)
        outcome = Outcome.WAITING if edits_case else item.outcome
        by_encoder = item.by_encoder if outcome is Outcome.WAITING else None
        # Most political posts are civil, and leave a receipt and nothing else.
        is_done = by_encoder and not (
            by_encoder.score.is_flagged(by_encoder.threshold)
            or item.is_watched
            or edits_case
            or (again and cases.for_message(session, ref))
        )
        has_place = edits_case or was_waiting or by_encoder
        if is_done:
            outcome = Outcome.SCORED
        elif outcome is Outcome.WAITING and not has_place and not room.take(ref.community):
            outcome = Outcome.SHED
        seen[ref] = receipt = receipts.issue(
            session,
            message,
            item.text_hash,
            outcome,
            replacing=earlier,
            tally=tallies[ref.community],
            zone=zones[ref.community],
            score=by_encoder.score if by_encoder else None,
            scorer=by_encoder.calculator.version if by_encoder else None,
        )
        waits = outcome is Outcome.WAITING
        post = pending.add(session, message, receipt.revision) if waits else None
        scored = Scored(outcome, by_encoder.score) if by_encoder else None
        admissions.append(
            Admission(outcome, post, scored, _pointer(session, database, item, earlier))
        )

    for community, tally in tallies.items():
        tally.save(session, community)
        notices.count_losses(session, community, Topic.SHEDDING, room.shed[community])
    # After the tallies, since recording a score moves its post from one count to another.
    for number, (item, admission) in enumerate(zip(batch, admissions, strict=True)):
        if item.by_encoder and admission.post:
            scored = item.by_encoder.record(session, admission.post)
            admissions[number] = replace(
                admission, outcome=scored.outcome, post=None, scored=scored
            )
    return admissions


def _pointer(
    session: Session, database: Database, item: Arrival, earlier: Receipt | None
) -> Pointer | None:
    """For a new political post in a channel that wants none."""
    message, ref, policy = item.message, item.message.ref, item.policy
    if earlier or not (policy.politics_channel and item.is_surely_political):
        return None
    if policy.mode is Mode.SHADOW or item.outcome is not Outcome.WAITING:
        return None
    key = database.digest(POINTERS.name, message.author.id, message.home_channel_id)
    if members.count_use(session, ref.community, key, POINTERS):
        return None
    pointer = Pointer(
        platform=ref.community.platform,
        community_id=ref.community.id,
        channel_id=ref.channel_id,
        message_id=ref.id,
        thread_id=message.thread_id,
        member_id=message.author.id,
        politics_channel_id=policy.politics_channel,
        expires_at=now() + POINTERS.period,
    )
    session.add(pointer)
    return pointer


def _is_new_revision(item: Arrival, earlier: Receipt) -> bool:
    """False for a redelivery, even of a text that has since been edited away."""
    edited_at = item.message.edited_at
    if edited_at is None or item.text_hash == earlier.text_hash:
        return False
    return earlier.edited_at is None or edited_at >= earlier.edited_at
