"""Takes a file through the stages, as a community of its own that never posts to chat.

A rerun takes every row through them again. The score cache and the stored cases make that free,
and each answer is the one that the present threshold, model and screen give.
"""

import asyncio
from collections.abc import AsyncGenerator, Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import islice

from sqlmodel import Session

from adapters.exports import BadRow, Row
from bot.background import cancel_all
from bot.features.flagging.recording import Admission
from bot.features.flagging.rewriting import rewrite_case, rewriter_version
from bot.features.flagging.scoring import Scored, score_post
from bot.features.flagging.screening import EncoderScorer, Quote
from bot.jobs.attempts import ModelWork
from bot.live_path import Intake
from bot.runtime import Runtime
from core.chat.message import FILE_PLATFORM, Community, Member, Message, MessageRef
from core.clock import now
from core.compass import Score
from core.models import Screen
from storage import cases, communities
from storage.cases import changes, incidents
from storage.columns import storable
from storage.tables import Case, Outcome, PendingPost, RewriteState

BATCH_SIZE = 64


@dataclass(frozen=True)
class ScanLine:
    row: Row | BadRow
    outcome: Outcome
    score: Score | None = None
    # Set for a flagged row, when rewrites were asked for.
    case: Case | None = None
    failure: str | None = None
    # Why the scan ends with this row, when the provider keeps failing.
    outage: str | None = None


class Scan:
    def __init__(
        self, runtime: Runtime, name: str, *, screen: Screen | None, rewrite: bool
    ) -> None:
        self._runtime = runtime
        self.community = Community(FILE_PLATFORM, storable(name))
        encoder = EncoderScorer(runtime, self._quote, file_threshold=runtime.settings.threshold)
        self._intake = Intake(runtime.database, screen, encoder=encoder)
        # The batch in hand.
        self._rows: dict[Message, Row] = {}
        self._work = ModelWork(runtime, waits_for_provider=False)
        self._rewrite = rewrite
        self._slots = asyncio.Semaphore(runtime.gate.width)
        # Of the last row to begin. Each waits for it, so that cases are numbered in file order.
        self._recorded: asyncio.Event | None = None

    async def lines(self, rows: Iterable[Row | BadRow]) -> AsyncGenerator[ScanLine]:
        """A line for each row, in order, until the provider proves to be out."""
        remaining = iter(rows)
        while batch := list(islice(remaining, BATCH_SIZE)):
            admissions = await self._admit([row for row in batch if isinstance(row, Row)])
            tasks = [asyncio.create_task(self._finish(row, admissions)) for row in batch]
            try:
                for task in tasks:
                    line = await task
                    if line.outcome is Outcome.FLAGGED:
                        await self._note_incident(line.row)
                    if line.failure and isinstance(line.row, Row):
                        # The rows after it show whether this is an outage.
                        await asyncio.wait(tasks)
                        if self._work.outage:
                            yield replace(line, outage=self._work.outage)
                            return
                    yield line
            finally:
                await cancel_all(tasks)

    async def _admit(self, rows: Sequence[Row]) -> dict[Row, Admission]:
        self._rows = {self._message(row): row for row in rows}
        # Rows without a time may have nothing to do with each other.
        self._runtime.recent.note(message for message, row in self._rows.items() if row.sent_at)
        admissions = await self._intake.admit(list(self._rows), again=True)
        return dict(zip(rows, admissions, strict=True))

    async def _note_incident(self, row: Row | BadRow) -> None:
        """In file order. Rows without a time may have nothing to do with each other."""

        def join(session: Session, ref: MessageRef) -> None:
            if case := cases.for_message(session, ref):
                incidents.join(session, case, communities.policy_for(session, ref.community))

        if isinstance(row, Row) and row.sent_at:
            await self._runtime.database.write(join, self._message(row).ref)

    async def _quote(self, message: Message) -> Quote | None:
        text = self._rows[message].reply_to
        return Quote(text) if text else None

    async def _finish(self, row: Row | BadRow, admissions: dict[Row, Admission]) -> ScanLine:
        if isinstance(row, BadRow):
            return ScanLine(row, Outcome.FAILED, failure=row.problem)
        admission = admissions[row]
        scored = admission.scored or Scored(admission.outcome)
        if admission.post is None and not self._is_to_rewrite(scored):
            return ScanLine(row, scored.outcome, scored.score)
        async with self._slots:
            if outage := self._work.outage:
                outcome = Outcome.FAILED if admission.post else scored.outcome
                return ScanLine(row, outcome, scored.score, scored.case, outage)
            if admission.post:
                scored = await self._score(admission.post, row.reply_to)
            if not (self._is_to_rewrite(scored) and scored.case):
                return ScanLine(row, scored.outcome, scored.score, failure=scored.failure)
            case = await rewrite_case(self._work, await self._reopened(scored.case))
        return ScanLine(row, Outcome.FLAGGED, scored.score, case, case.rewrite_failure)

    def _is_to_rewrite(self, scored: Scored) -> bool:
        return self._rewrite and scored.outcome is Outcome.FLAGGED

    async def _score(self, post: PendingPost, reply_to: str | None) -> Scored:
        earlier, recorded = self._recorded, asyncio.Event()
        self._recorded = recorded
        threshold = self._runtime.settings.threshold
        try:
            return await score_post(
                self._work, post, threshold=threshold, reply_to=reply_to, after=earlier
            )
        finally:
            recorded.set()

    async def _reopened(self, case: Case) -> Case:
        """Ask again for a rewrite that failed, or was made under other settings."""
        version = rewriter_version(self._runtime.calculator, self._runtime.settings)
        is_current = case.rewriter in (None, version)
        if is_current and case.rewrite_state is not RewriteState.FAILED:
            return case
        database = self._runtime.database
        return await database.write(changes.request_rewrite, self.community, case.id) or case

    def _message(self, row: Row) -> Message:
        return Message(
            MessageRef(self.community, storable(row.channel), storable(row.key)),
            Member(storable(row.author), row.author, is_bot=row.is_bot or row.is_notice),
            row.text,
            row.sent_at or now(),
        )
