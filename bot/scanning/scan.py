"""Takes a file through the stages, as a community of its own that never posts to chat.

A rerun takes every row through them again. The score cache and the stored cases make that free,
and each answer is the one that the present policy and model give. What has expired or been erased
since is not stored again.
"""

import asyncio
from collections.abc import AsyncGenerator, Awaitable, Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import TypeVar

from sqlmodel import Session

from adapters.exports import BadRow, Row
from bot.background import cancel_all
from bot.chat.assessing import assess_with_model, context_in
from bot.features.flagging.recording import Admission, outcome_of
from bot.features.flagging.rewriting import rewrite_case, rewriter_version
from bot.features.flagging.sources import Quote
from bot.jobs.attempts import ModelWork
from bot.live_path import Intake, assess_waiting
from bot.llm.gate import Priority
from bot.runtime import Runtime
from core.chat.message import DIRECT_EXPORT, FILE_PLATFORM, Community, Member, Message, MessageRef
from core.chat.policy import Policy
from core.clock import now
from core.errors import BudgetError, InputError
from core.scoring.assess import Context
from core.scoring.trained_calculator import CalculatorMode
from core.scoring.verdict import Verdict
from storage import cases, communities, reporting
from storage.cases import changes, incidents
from storage.columns import storable
from storage.intake import pending
from storage.intake.rescans import Gone
from storage.tables import Case, Outcome, PendingPost, RewriteState

T = TypeVar("T")

BATCH_SIZE = 64


@dataclass(frozen=True)
class ScanLine:
    row: Row | BadRow
    outcome: Outcome
    verdict: Verdict | None = None
    # Set for a flagged row, when rewrites were asked for.
    case: Case | None = None
    failure: str | None = None
    # Why the scan ends with this row, when the provider keeps failing.
    outage: str | None = None
    # Its author was erased, or its case is closed for good.
    is_gone: bool = False


class Scan:
    """Also the `Source` of its rows. They are judged by the rules of `home`, if that is given."""

    def __init__(
        self,
        runtime: Runtime,
        name: str,
        *,
        screens: bool = True,
        rewrite: bool,
        home: Community | None = None,
    ) -> None:
        self._runtime = runtime
        self._unkeyed = Community(FILE_PLATFORM, storable(name))
        label = "direct-messages" if DIRECT_EXPORT.match(name) else self._unkeyed.short_id
        self.community = Community(FILE_PLATFORM, f"{label}-{runtime.database.digest(name)[:12]}")
        self._home = home
        self._intake = Intake(runtime, self, screens=screens)
        self._policy = runtime.policy
        # Otherwise only a few rows need the language model, and its lack must not stop the rest.
        self.relies_on_model = rewrite or runtime.settings.calculator is CalculatorMode.MODEL
        # The batch in hand.
        self._quotes: dict[MessageRef, Quote] = {}
        self._work = ModelWork(runtime, waits_for_provider=False)
        self._rewrite = rewrite
        self._slots = asyncio.Semaphore(runtime.gate.width)
        # Of the last row to begin. Each waits for it, so that cases are numbered in file order.
        self._recorded: asyncio.Event | None = None

    async def lines(self, rows: Iterable[Row | BadRow]) -> AsyncGenerator[ScanLine]:
        """A line for each row, in order, until the provider proves to be out."""
        # A file that is stored under unkeyed ids keeps them, or its rows would all look new.
        if await self._runtime.database.read(communities.find, self._unkeyed):
            self.community = self._unkeyed
        home = self._home
        policy = await self._runtime.database.read(communities.policy_for, home or self.community)
        self._policy = policy if home else self._runtime.for_operator(policy)
        remaining, write = iter(rows), self._runtime.database.write
        while batch := list(islice(remaining, BATCH_SIZE)):
            await write(communities.mark_scan, self.community, is_unfinished=True)
            admissions = await self._admit([row for row in batch if isinstance(row, Row)])
            tasks = [asyncio.create_task(self._finish(row, admissions)) for row in batch]
            try:
                for task in tasks:
                    line = await task
                    if line.outcome is Outcome.FLAGGED:
                        await self._note_incident(line.row)
                    if line.failure and isinstance(line.row, Row) and self.relies_on_model:
                        # The rows after it show whether this is an outage.
                        await asyncio.wait(tasks)
                        if self._work.outage:
                            yield replace(line, outage=self._work.outage)
                            return
                    yield line
            finally:
                await cancel_all(tasks)
        await write(communities.mark_scan, self.community, is_unfinished=False)

    async def policies(self, messages: Sequence[Message]) -> list[Policy]:
        return [self._policy] * len(messages)

    def home_of(self, message: Message) -> Community:
        return self._home or self.community

    async def quote(self, message: Message) -> Quote | None:
        return self._quotes.get(message.ref)

    def quote_in_hand(self, message: Message) -> str | None:
        return quote.text if (quote := self._quotes.get(message.ref)) else None

    async def is_exempt(self, message: Message, policy: Policy) -> bool:
        return False

    async def _admit(self, rows: Sequence[Row]) -> dict[Row, Admission | None]:
        """Leaves out an erased member's rows. One whose case is closed has no admission."""
        messages = {row: self._message(row) for row in rows}
        refs = [message.ref for message in messages.values()]
        gone = await self._runtime.database.read(Gone, self.community, refs)
        kept = {
            row: message
            for row, message in messages.items()
            if not gone.was_erased(message.author.id, row.sent_at)
        }
        self._quotes = {
            message.ref: Quote(row.reply_to, row.reply_to_author)
            for row, message in kept.items()
            if row.reply_to and not gone.was_erased(row.reply_to_author or "", None)
        }
        # Rows without a time may have nothing to do with each other.
        self._runtime.recent.note(message for row, message in kept.items() if row.sent_at)
        to_store = {row: message for row, message in kept.items() if message.ref not in gone.cases}
        admissions = await self._intake.admit(list(to_store.values()), again=True)
        if direct := {post.ref.channel_id for row, post in to_store.items() if row.is_direct}:
            await self._runtime.database.write(reporting.remember_direct, self.community, direct)
        return dict.fromkeys(kept) | dict(zip(to_store, admissions, strict=True))

    async def _note_incident(self, row: Row | BadRow) -> None:
        """In file order. Rows without a time may have nothing to do with each other."""

        def join(session: Session, ref: MessageRef) -> None:
            if case := cases.for_message(session, ref):
                incidents.join(session, case, self._policy)

        if isinstance(row, Row) and row.sent_at:
            await self._runtime.database.write(join, self._message(row).ref)

    async def _finish(self, row: Row | BadRow, admissions: dict[Row, Admission | None]) -> ScanLine:
        if isinstance(row, BadRow):
            return ScanLine(row, Outcome.FAILED, failure=row.problem)
        if row not in admissions:
            return ScanLine(row, Outcome.SKIPPED, is_gone=True)
        if (admitted := admissions[row]) is None:
            return await self._only_assess(row)
        if admitted.post is None and not self._is_to_rewrite(admitted):
            return ScanLine(row, admitted.outcome, admitted.verdict)
        async with self._slots:
            if admitted.post:
                admitted = await self._assess(admitted.post)
            outcome, verdict = admitted.outcome, admitted.verdict
            if not (self._is_to_rewrite(admitted) and admitted.case):
                return ScanLine(row, outcome, verdict, failure=admitted.failure)
            if outage := self._work.outage:
                return ScanLine(row, outcome, verdict, admitted.case, outage)
            case = await rewrite_case(self._work, await self._reopened(admitted.case))
        return ScanLine(row, outcome, verdict, case, case.rewrite_failure)

    def _is_to_rewrite(self, admitted: Admission) -> bool:
        return self._rewrite and admitted.outcome is Outcome.FLAGGED

    async def _assess(self, post: PendingPost) -> Admission:
        earlier, recorded = self._recorded, asyncio.Event()
        self._recorded = recorded
        context = self._context(post.ref)
        try:
            if (quote := self._quotes.get(post.ref)) and quote.author_id:
                await self._runtime.database.write(
                    pending.note_quoted_author, post, quote.author_id
                )
            return await self._with_or_without_model(
                lambda: assess_waiting(self._work, post, self._policy, context, after=earlier)
            )
        finally:
            recorded.set()

    async def _only_assess(self, row: Row) -> ScanLine:
        """So that the file is not called clean, though nothing of the row is stored."""
        ref = self._message(row).ref
        context = replace(self._context(ref), lead_up=self._runtime.recent.lead_up(ref))
        async with self._slots:
            verdict, tried = await self._with_or_without_model(
                lambda: assess_with_model(
                    self._work, self.community, Priority.SCORING, row.text, context, self._policy
                )
            )
        return ScanLine(row, outcome_of(verdict), verdict, failure=tried.failure, is_gone=True)

    async def _with_or_without_model(self, assessing: Callable[[], Awaitable[T]]) -> T:
        try:
            return await assessing()
        except (InputError, BudgetError) as error:
            if self.relies_on_model:
                raise
            # From here on it is an outage, so this row and the later ones fail at once.
            self._work.outage = str(error)
            return await assessing()

    def _context(self, ref: MessageRef) -> Context:
        quote = self._quotes.get(ref)
        home = self._home or self.community
        return context_in(self._runtime.database, home, quote.text if quote else None)

    async def _reopened(self, case: Case) -> Case:
        """Ask again for a rewrite that failed, or was made under other settings."""
        version = rewriter_version(self._runtime.calculator, self._runtime.settings)
        is_current = case.rewriter in (None, version)
        if is_current and case.rewrite_state is not RewriteState.FAILED:
            return case
        database = self._runtime.database
        return await database.write(changes.request_rewrite, self.community, case.id) or case

    def _message(self, row: Row) -> Message:
        channel_id, key, digest = row.channel_id, row.key, self._runtime.database.digest
        if self.community != self._unkeyed:
            key = f"{row.id[:40]}-{digest(self.community.id, key)}"
            channel_id = f"direct-{digest(channel_id)[:8]}" if row.is_direct else channel_id
        return Message(
            MessageRef(self.community, storable(channel_id), storable(key)),
            Member(storable(row.author), row.author, is_bot=row.is_bot or row.is_notice),
            row.text,
            row.sent_at or now(),
        )
