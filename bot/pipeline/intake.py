"""The first stage: screen a batch, score what the encoder can, and record it all in one commit."""

import asyncio
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

from sqlmodel import Session

from bot.pipeline.exemptions import Exemptions
from bot.pipeline.scoring import Scored
from bot.pipeline.settling import Settled, Settler
from core.cleaning import clean
from core.message import Community, Message
from core.models import Screen
from storage import cases, communities, notices, pending, receipts
from storage.counts import Tally, zone_of
from storage.database import Database
from storage.tables import Outcome, PendingPost, Receipt
from storage.tables.limits import Topic

# The encoder uses one core, so a flood's full batch is screened on two.
_PER_THREAD = 32


@dataclass(frozen=True)
class Admission:
    outcome: Outcome
    # Set when the message now needs a score.
    post: PendingPost | None = None
    # Set when it has one already.
    scored: Scored | None = None


@dataclass(frozen=True)
class _Screened:
    message: Message
    text_hash: str
    outcome: Outcome
    settled: Settled | None = None


class Intake:
    def __init__(
        self,
        database: Database,
        screen: Screen | None,
        exemptions: Exemptions | None = None,
        *,
        backlog_limit: int | None = None,
        settler: Settler | None = None,
    ) -> None:
        """A post that would wait, and finds `backlog_limit` others waiting there, is shed."""
        self._settler = settler
        self._backlog_limit = backlog_limit
        self._database = database
        self._screen = screen
        self._exemptions = exemptions

    async def admit(self, messages: Sequence[Message], *, again: bool = False) -> list[Admission]:
        """A message seen before is left as it is, unless it was edited or `again` is set."""
        shares = [messages[n : n + _PER_THREAD] for n in range(0, len(messages), _PER_THREAD)]
        screened = await asyncio.gather(*(asyncio.to_thread(self._screen_all, s) for s in shares))
        batch = [item for share in screened for item in share]
        passed = [item.message for item in batch if item.outcome is Outcome.WAITING]
        if self._exemptions and passed:
            exempt = await self._exemptions.among(passed)
            batch = [
                replace(item, outcome=Outcome.SKIPPED) if item.message in exempt else item
                for item in batch
            ]
        if self._settler:
            # However harmless an edit looks, it may have a case to bring up to date.
            due = [i.message for i in batch if i.outcome is Outcome.WAITING or i.message.edited_at]
            settled = await self._settler.settle(due)
            batch = [replace(item, settled=settled.get(item.message)) for item in batch]
        return await self._database.write(_record_batch, batch, self._backlog_limit, again=again)

    def _screen_all(self, messages: Sequence[Message]) -> list[_Screened]:
        texts = ["" if message.author.is_bot else clean(message.text) for message in messages]
        outcomes = dict.fromkeys(filter(None, texts), Outcome.WAITING)
        if self._screen and outcomes:
            for text, passes in zip(outcomes, self._screen.passes(list(outcomes)), strict=True):
                outcomes[text] = Outcome.WAITING if passes else Outcome.SCREENED
        return [
            _Screened(
                message, self._database.digest(message.text), outcomes.get(text, Outcome.SKIPPED)
            )
            for message, text in zip(messages, texts, strict=True)
        ]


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


def _record_batch(
    session: Session, batch: Sequence[_Screened], backlog_limit: int | None, *, again: bool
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
        edits_case = message.edited_at and cases.for_message(session, ref)
        outcome = Outcome.WAITING if edits_case else item.outcome
        settled = item.settled if outcome is Outcome.WAITING else None
        # Most political posts are civil, and leave a receipt and nothing else.
        is_done = settled and not (
            settled.is_flagged or edits_case or (again and cases.for_message(session, ref))
        )
        has_place = edits_case or was_waiting or settled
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
            score=settled.score if settled else None,
            scorer=settled.calculator.version if settled else None,
        )
        waits = outcome is Outcome.WAITING
        post = pending.add(session, message, receipt.revision) if waits else None
        scored = Scored(outcome, settled.score) if settled else None
        admissions.append(Admission(outcome, post, scored))

    for community, tally in tallies.items():
        tally.save(session, community)
        notices.count_losses(session, community, Topic.SHEDDING, room.shed[community])
    # After the tallies, since recording a score moves its post from one count to another.
    for number, (item, admission) in enumerate(zip(batch, admissions, strict=True)):
        if item.settled and admission.post:
            scored = item.settled.record(session, admission.post)
            admissions[number] = Admission(scored.outcome, scored=scored)
    return admissions


def _is_new_revision(item: _Screened, earlier: Receipt) -> bool:
    """False for a redelivery, even of a text that has since been edited away."""
    edited_at = item.message.edited_at
    if edited_at is None or item.text_hash == earlier.text_hash:
        return False
    return earlier.edited_at is None or edited_at >= earlier.edited_at
