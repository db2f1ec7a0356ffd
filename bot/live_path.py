"""The way of a message, top to bottom: received, scored, case opened, shown, rewritten.

Each step writes to our tables, and a row that is due the next step gets a job for it. `scan` takes
a file through the same `Intake`, and calls the scoring and the rewriting without the queues.
"""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any

from sqlmodel import col

from bot.features.authors.messages import point_elsewhere, tell_author
from bot.features.flagging.exemptions import Exemptions
from bot.features.flagging.recording import Admission, record_batch
from bot.features.flagging.rewriting import explain_case, rewrite_case, rewrite_priority
from bot.features.flagging.scoring import score_live_post, score_report
from bot.features.flagging.screening import EncoderScorer, screen_out
from bot.features.review.jobs import show_case
from bot.jobs.tasks import URGENT, JobContext, Stage, Task
from core.chat.message import Message
from core.models import Screen
from storage.cases import WORST_FIRST
from storage.db.database import Database
from storage.tables import Case, PendingPost, Pointer
from storage.tables.base import is_ahead, is_not


@dataclass(frozen=True)
class Intake:
    database: Database
    screen: Screen | None
    exemptions: Exemptions | None = None
    _: KW_ONLY
    encoder: EncoderScorer | None = None
    # A post that would wait, and finds this many others waiting, is shed.
    backlog_limit: int | None = None

    async def admit(self, messages: Sequence[Message], *, again: bool = False) -> list[Admission]:
        """A message seen before is left as it is, unless it was edited or `again` is set."""
        # 1. Received. Nearly every message ends here.
        batch = await screen_out(self.database, self.screen, messages)
        if self.exemptions:
            batch = await self.exemptions.skip(batch)
        # 2. Scored by the encoder: its magnitude, and whether it is abuse or a threat.
        if self.encoder:
            batch = await self.encoder.score(batch)
        # 3. Case opened, by `scoring.record_score`, for abuse or a post over the threshold.
        #    `placing.place` gives it an urgent card, a card, or a place in an incident or digest.
        return await self.database.write(
            record_batch, self.database, batch, self.backlog_limit, again=again
        )


async def _score_report(context: JobContext, case: Case) -> str | None:
    return (await score_report(context.work, case)).rewrite_failure


async def _explain(context: JobContext, case: Case) -> str | None:
    _, failure = await explain_case(context.work, case)
    return failure


async def _rewrite(context: JobContext, case: Case) -> str | None:
    return (await rewrite_case(context.work, case)).rewrite_failure


# Tasks that share a stage fill its queue in this order.
TASKS: tuple[Task[Any], ...] = (
    # 2 and 3 by the language model: for a post that a member sent in, or that the encoder left.
    Task("report_scoring", Stage.SCORING, Case, lambda it: it.needs_score, _score_report),
    Task("scoring", Stage.SCORING, PendingPost, lambda it: it.needs_score, score_live_post),
    # 4. Shown, at once and again after every change. A threat goes ahead of any backlog.
    Task(
        "card",
        Stage.DELIVERY,
        Case,
        lambda it: it.needs_card,
        show_case,
        step=lambda it: it.version,
        priority=lambda it: URGENT if it.threat else 1,
        order=(col(Case.threat).desc(),),
    ),
    # 5. Explained and rewritten, first where a moderator asked. Abuse is neither.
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
        "explaining",
        Stage.REWRITING,
        Case,
        lambda it: it.needs_explanation,
        _explain,
        step=lambda it: it.revision,
        order=WORST_FIRST,
        can_wait=True,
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
