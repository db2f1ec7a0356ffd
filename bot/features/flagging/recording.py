"""Records a batch's receipts and counts, and keeps the posts that have a step to go."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta

from sqlmodel import Session

from bot.features.flagging.sources import Answered
from core.chat.message import Community, Message
from core.chat.policy import Mode, Policy
from core.clock import now
from core.scoring.verdict import Verdict
from storage import cases, communities
from storage.communities import members, notices, zone_of
from storage.communities.members import Limit
from storage.db.database import Database
from storage.intake import pending, receipts
from storage.intake.receipts import Tally
from storage.tables import Case, Outcome, PendingPost, Pointer, Receipt, Topic

POINTERS = Limit("pointer", 1, timedelta(hours=6))


@dataclass(frozen=True)
class Arrival:
    """A message on its way in."""

    message: Message
    text_hash: str
    policy: Policy
    outcome: Outcome
    verdict: Verdict | None = None
    answered: Answered | None = None


@dataclass(frozen=True)
class Admission:
    """What became of a message."""

    outcome: Outcome
    # Set while it has a step to go.
    post: PendingPost | None = None
    # Set once it has one that stands.
    verdict: Verdict | None = None
    # The case that the verdict opened or changed.
    case: Case | None = None
    failure: str | None = None
    pointer: Pointer | None = None


def outcome_of(verdict: Verdict) -> Outcome:
    if verdict.awaits_model:
        return Outcome.WAITING
    if verdict.score is None:
        return Outcome.FAILED
    return Outcome.FLAGGED if verdict.reasons else Outcome.SCORED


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
    scorer: str,
    backlog_limit: int | None,
    again: bool,
) -> list[Admission]:
    room = _Room(session, backlog_limit)
    tallies: defaultdict[Community, Tally] = defaultdict(Tally)
    refs = [item.message.ref for item in batch]
    may_have_cases = again or any(it.message.edited_at or it.message.copy_of_id for it in batch)
    seen, zones, with_a_case = {}, {}, set()
    for community in {ref.community for ref in refs}:
        communities.ensure(session, community)
        zones[community] = zone_of(session, community)
        seen.update(receipts.find_all(session, community, refs))
        if may_have_cases:
            with_a_case |= cases.posts_among(session, community, refs)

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
        outcome = item.outcome
        verdict = item.verdict if item.verdict and not item.verdict.awaits_model else None
        is_only_in_doubt = item.verdict is not None and item.verdict.is_only_in_doubt
        has_place = was_waiting or is_only_in_doubt
        is_rescored = again and outcome in (Outcome.SCORED, Outcome.SCREENED)
        may_have_case = message.edited_at or message.copy_of_id or is_rescored
        # Most posts leave a receipt and nothing else. One with a case must bring it up to date.
        if outcome is Outcome.FLAGGED or (may_have_case and ref in with_a_case):
            outcome = Outcome.WAITING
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
            verdict=verdict if outcome is Outcome.SCORED else None,
            scorer=scorer if outcome is Outcome.SCORED else None,
        )
        waits = outcome is Outcome.WAITING
        post = (
            pending.add(session, message, receipt.revision, is_only_in_doubt=is_only_in_doubt)
            if waits
            else None
        )
        if outcome is Outcome.SCREENED:
            verdict = item.verdict
        pointer = _pointer(session, database, item, earlier)
        admissions.append(Admission(outcome, post, verdict, pointer=pointer))

    for community, tally in tallies.items():
        tally.save(session, community)
        notices.count_losses(session, community, Topic.SHEDDING, room.shed[community])
    return admissions


def _pointer(
    session: Session, database: Database, item: Arrival, earlier: Receipt | None
) -> Pointer | None:
    """For a new political post in a channel that wants none."""
    message, ref, policy = item.message, item.message.ref, item.policy
    score = item.verdict.score if item.verdict else None
    if earlier or not (policy.politics_channel and score and score.political and not score.marks):
        return None
    if policy.mode is Mode.SHADOW or item.outcome is Outcome.SKIPPED:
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
