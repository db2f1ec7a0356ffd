"""The way of a message, top to bottom: received, assessed, case opened, shown, rewritten.

Each step writes to our tables, and a row that is due the next step gets a job for it. `scan` takes
a file through the same `Intake`, and calls the later steps without the queues.
"""

import asyncio
from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass, replace
from datetime import timedelta
from typing import Any

from sqlmodel import Session, desc

from bot.chat.assessing import assess_with_model, context_in, copy_hash
from bot.chat.context import replied_to
from bot.features.authors.messages import point_elsewhere, tell_author
from bot.features.flagging.placing import defer_under_backlog, place
from bot.features.flagging.recording import Admission, Arrival, outcome_of, record_batch
from bot.features.flagging.rewriting import rewrite_case, rewrite_priority
from bot.features.flagging.sources import Answered, Source
from bot.features.review.jobs import show_case
from bot.jobs.attempts import ModelWork, Tried
from bot.jobs.tasks import URGENT, JobContext, Stage, Task
from bot.llm.gate import Priority
from bot.runtime import Runtime
from core.chat.message import Message
from core.chat.policy import Policy
from core.clock import now
from core.scoring import reasons
from core.scoring.assess import Context, assess
from core.scoring.trained_calculator import TrainedCalculator
from core.scoring.verdict import Verdict
from core.text.cleaning import clean
from core.usage import Usage
from storage import cases, communities
from storage.cases import WORST_FIRST, changes
from storage.cases.alarms import escalate
from storage.columns import DAMAGED
from storage.intake import pending, receipts
from storage.tables import Case, Outcome, PendingPost, Pointer
from storage.tables.base import is_ahead, is_not

WAIT_FOR_AN_OPINION = timedelta(seconds=20)


@dataclass(frozen=True)
class Intake:
    runtime: Runtime
    source: Source
    _: KW_ONLY
    # Whether ordinary chat ends with the encoder, whatever the mode.
    screens: bool = True
    # A post that would wait, and finds this many others waiting, is shed.
    backlog_limit: int | None = None

    async def admit(self, messages: Sequence[Message], *, again: bool = False) -> list[Admission]:
        """1. Received. A message seen before is left, unless it was edited or `again` is set."""
        calculator = self.runtime.models.current.calculator
        each = zip(messages, await self.source.policies(messages), strict=True)
        batch = await asyncio.gather(*(self._assess(*one, calculator) for one in each))
        return await self.runtime.database.write(self._record, batch, calculator, again)

    async def _assess(
        self, message: Message, policy: Policy, calculator: TrainedCalculator
    ) -> Arrival:
        """2. Assessed by the encoder, whose flags never wait for a language model."""
        runtime, source, text = self.runtime, self.source, message.text
        arrival = Arrival(message, runtime.database.digest(text), policy, Outcome.SKIPPED)
        is_to_read = not message.author.is_bot and bool(clean(text))
        # However harmless an edit looks, it may have a case to bring up to date.
        if not (is_to_read or message.edited_at):
            return arrival
        answered = Answered(source, message)

        async def before() -> str | None:
            return runtime.recent.context(message.ref, await answered.text())

        recent, ref = runtime.recent, message.ref
        in_hand = message.reply_to_id and recent.text_of(replace(ref, id=message.reply_to_id))
        context = replace(
            context_in(runtime.database, source.home_of(message)),
            reply_to=in_hand or source.quote_in_hand(message),
            before=before,
            lead_up=recent.lead_up(ref),
            has_time_for_an_opinion=not runtime.models.current.outage,
        )
        verdict = await assess(text, context, policy, calculator)
        arrival = replace(arrival, verdict=verdict, answered=answered)
        if self.screens and verdict.is_ordinary_chat:
            return replace(arrival, outcome=Outcome.SCREENED) if is_to_read else arrival
        if not is_to_read or await source.is_exempt(message, policy):
            return arrival
        if verdict.reasons and not verdict.awaits_model:
            await answered.text()
        return replace(arrival, outcome=outcome_of(verdict))

    def _record(
        self, session: Session, batch: Sequence[Arrival], calculator: TrainedCalculator, again: bool
    ) -> list[Admission]:
        """In one commit: the receipts, the posts that must wait, and the cases."""
        admissions = record_batch(
            session, self.runtime.database, batch, calculator.version, self.backlog_limit, again
        )
        for number, (arrival, admission) in enumerate(zip(batch, admissions, strict=True)):
            if (post := admission.post) and (verdict := admission.verdict):
                quoted = arrival.answered.found if arrival.answered else None
                author_id = quoted.author_id if quoted else None
                post.reply_to_author_id = author_id or arrival.message.reply_to_author_id
                tried = Tried(calculator, Usage(), verdict)
                reply_to = quoted.text if quoted else None
                settled = _settle(session, self.runtime, post, verdict, tried, reply_to)
                admissions[number] = replace(settled, pointer=admission.pointer)
        return admissions


async def assess_waiting(
    work: ModelWork,
    post: PendingPost,
    policy: Policy,
    context: Context,
    *,
    after: asyncio.Event | None = None,
) -> Admission:
    """2. Assessed by the language model. The verdict is recorded only `after` that event."""
    runtime = work.runtime

    async def before() -> str | None:
        return runtime.recent.context(post.ref, context.reply_to)

    is_late = post.community.is_in_chat and now() > post.arrived_at + WAIT_FOR_AN_OPINION
    lead_up = runtime.recent.lead_up(post.ref)
    context = replace(context, before=before, lead_up=lead_up, has_time_for_an_opinion=not is_late)
    verdict, tried = await assess_with_model(
        work, post.community, Priority.SCORING, post.text, context, policy
    )
    if after:
        await after.wait()
    return await runtime.database.write(_settle, runtime, post, verdict, tried, context.reply_to)


def _settle(
    session: Session,
    runtime: Runtime,
    post: PendingPost,
    verdict: Verdict,
    tried: Tried[Verdict],
    reply_to: str | None,
) -> Admission:
    """3. Case opened or brought up to date, and given a card, an incident or a digest."""
    calculator = tried.calculator
    settled = Admission(outcome_of(verdict), verdict=verdict, failure=tried.failure)
    current = pending.get(session, post.community, post.id)
    if current is None:
        # It was edited or deleted meanwhile, so nothing is kept.
        return settled
    receipts.settle(session, post.ref, settled.outcome, verdict, calculator.version)
    current.failure = tried.failure
    if tried.is_outage:
        return settled
    earlier = cases.for_message(session, post.ref)
    known_to_be_urgent = earlier.text if earlier and earlier.has(reasons.URGENT) else None
    case = changes.record_verdict(
        session,
        current,
        verdict,
        # The quoted author may have been erased meanwhile.
        reply_to=reply_to if current.reply_to_id == post.reply_to_id else None,
        model=calculator.model,
        prompt_version=calculator.prompt_version,
        usage=tried.usage,
    )
    if verdict.score:
        session.delete(current)
    if case and case.text == post.text:
        case.text_hash = copy_hash(runtime.database, post.text)
        policy = communities.policy_for(session, post.community, post.home_channel_id)
        if post.community.is_in_chat and earlier is None:
            place(session, case, policy)
            defer_under_backlog(session, case, runtime.settings)
        elif post.community.is_in_chat and case.text != known_to_be_urgent:
            escalate(session, case, policy)
    return replace(settled, case=case)


async def assess_reported(work: ModelWork, case: Case, *, asks_model: bool = True) -> Case:
    """2 and 3 for a post that a member sent in. Returns its case as it then stands."""
    database, community, text = work.runtime.database, case.community, case.text
    if not case.needs_score or text is None:
        return case
    policy = await database.read(communities.policy_for, community, case.home_channel_id)
    context = context_in(database, community, case.reply_to_text)
    if asks_model:
        verdict, tried = await assess_with_model(
            work, community, Priority.SCORING, text, context, policy
        )
    else:
        calculator = work.runtime.models.current.calculator
        verdict = await assess(text, context, policy, calculator)
        tried = Tried(calculator, Usage(), verdict)
        if verdict.awaits_model or text == DAMAGED:
            return case

    def record(session: Session) -> Case | None:
        # The member who sent it in may have raised the alarm already.
        is_raised = Case.count(session, community, Case.id == case.id, Case.has(reasons.URGENT))
        updated = changes.record_late_verdict(
            session,
            case,
            verdict,
            failure=tried.failure,
            model=tried.calculator.model,
            prompt_version=tried.calculator.prompt_version,
            usage=tried.usage,
        )
        if updated and updated.text:
            updated.text_hash = copy_hash(database, updated.text)
            if not is_raised:
                escalate(session, updated, policy)
        return updated

    return await database.write(record) or case


async def _assess_waiting(job: JobContext, post: PendingPost) -> str | None:
    policy = await job.database.read(communities.policy_for, post.community, post.home_channel_id)
    if answered := await replied_to(job.platform, post.ref, post.reply_to_id):
        # Before the model is asked, so that an erasure meanwhile finds the quote.
        await job.database.write(pending.note_quoted_author, post, answered.author.id)
    context = context_in(job.database, post.community, answered.text if answered else None)
    return (await assess_waiting(job.work, post, policy, context)).failure


async def _read_reported(job: JobContext, case: Case) -> None:
    await assess_reported(job.work, case, asks_model=False)


async def _assess_reported(job: JobContext, case: Case) -> str | None:
    return (await assess_reported(job.work, case)).rewrite_failure


async def _rewrite(job: JobContext, case: Case) -> str | None:
    return (await rewrite_case(job.work, case)).rewrite_failure


# Tasks that share a stage fill its queue in this order.
TASKS: tuple[Task[Any], ...] = (
    # The encoder reads a report first, so that a threat in it waits out no outage.
    Task("report_reading", Stage.READING, Case, lambda it: it.needs_score, _read_reported),
    Task("report_scoring", Stage.SCORING, Case, lambda it: it.needs_score, _assess_reported),
    Task(
        "scoring",
        Stage.SCORING,
        PendingPost,
        lambda it: it.needs_score & is_not(it.is_only_in_doubt),
        _assess_waiting,
    ),
    Task(
        "second_opinion",
        Stage.READING,
        PendingPost,
        lambda it: it.needs_score & it.is_only_in_doubt,
        _assess_waiting,
    ),
    # 4. Shown, at once and again after every change. An urgent case goes ahead of any backlog.
    Task(
        "card",
        Stage.DELIVERY,
        Case,
        lambda it: it.needs_card,
        show_case,
        step=lambda it: it.version,
        priority=lambda it: URGENT if it.has(reasons.URGENT) else 1,
        order=(desc(Case.has(reasons.URGENT)),),
    ),
    # 5. Rewritten, as its reasons allow, and first where a moderator asked.
    Task(
        "requested_rewriting",
        Stage.REWRITING,
        Case,
        lambda it: it.needs_rewrite & it.is_rewrite_requested,
        _rewrite,
        step=lambda it: it.rewrite_attempt,
        order=WORST_FIRST,
    ),
    Task(
        "rewriting",
        Stage.REWRITING,
        Case,
        lambda it: it.needs_rewrite & is_not(it.is_rewrite_requested),
        _rewrite,
        step=lambda it: it.rewrite_attempt,
        priority=rewrite_priority,
        order=WORST_FIRST,
        can_wait=True,
    ),
    # 6. Offered to the author, in nudge mode, who also hears how an appeal ended.
    Task(
        "author",
        Stage.DELIVERY,
        Case,
        lambda it: it.owes_author,
        tell_author,
        lambda it: it.version,
    ),
    Task("pointer", Stage.DELIVERY, Pointer, lambda it: is_ahead(it.expires_at), point_elsewhere),
)
