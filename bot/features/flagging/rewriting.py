"""Gives a case its rewrite, and offers that to the author in nudge mode."""

from datetime import timedelta

from sqlmodel import Session

from adapters.models.editor.base import EDITOR_VERSION
from bot.jobs.attempts import ModelWork
from bot.llm.gate import Priority
from bot.llm.models import Deployment
from bot.settings import LOCAL_MODEL, Settings
from core.chat.policy import Mode
from core.compass import MAX_MAGNITUDE
from core.rewriting.result import Neutralization
from core.scoring.reasons import BY_SCORE
from core.scoring.trained_calculator import TrainedCalculator
from core.usage import Meter
from storage import communities
from storage.cases import changes, suggestions
from storage.communities import members
from storage.communities.members import Limit
from storage.db.database import Database
from storage.tables import Case, Origin, ReviewStatus


def rewriter_version(calculator: TrainedCalculator, settings: Settings) -> str:
    """Names the model and settings that a rewrite is made under."""
    return (
        f"{calculator.version} agents={','.join(settings.agents)} tau={settings.tau:g} "
        f"k={settings.max_rewrites}"
        + (f" editor={EDITOR_VERSION}" if settings.model == LOCAL_MODEL else "")
        + ("" if settings.steering == "off" else f" steering={settings.steering}")
        + (f" writer={settings.model}" if settings.calculator == "encoder" else "")
    )


async def rewrite_case(work: ModelWork, case: Case) -> Case:
    """Return the case as it then stands."""
    runtime, text = work.runtime, case.text
    if not case.needs_rewrite or text is None:
        return case
    database = runtime.database
    policy = await database.read(communities.policy_for, case.community, case.home_channel_id)

    async def neutralize(chosen: Deployment, meter: Meter) -> Neutralization:
        # Another model's score is on another scale, so this one then scores the post itself.
        is_own = chosen.calculator.version == f"{case.model}@{case.prompt_version}"
        return await runtime.neutralizer_for(policy, chosen).neutralize(
            text,
            runtime.strategy(),
            meter,
            reply_to=case.reply_to_text,
            original=case.score if is_own else None,
        )

    priority = Priority.REQUESTED if case.is_rewrite_requested else Priority.REWRITING
    tried = await work.attempt(case.community, priority, neutralize, text=text)

    def record(session: Session) -> Case | None:
        updated = changes.record_rewrite(
            session,
            case.community,
            case,
            result=tried.value,
            failure=tried.failure,
            rewriter=rewriter_version(tried.calculator, runtime.settings),
            usage=tried.usage,
        )
        if updated:
            nudge_if_due(session, database, updated)
        return updated

    return await database.write(record) or case


def nudge_if_due(session: Session, database: Database, case: Case) -> None:
    if case.awaits_suggestion and case.rewrite and case.may_be_suggested:
        suggestions.offer(case, case.rewrite, is_nudge=False)
        return
    policy = communities.policy_for(session, case.community, case.home_channel_id)
    # Otherwise any member could have the bot message another, by reporting their post.
    is_own_flag = case.origin is Origin.FLAG and case.has(BY_SCORE)
    is_due = policy.mode is Mode.NUDGE and case.status is ReviewStatus.OPEN and is_own_flag
    if not (is_due and case.rewrite and case.may_be_suggested):
        return
    cooldown = Limit("nudge", 1, timedelta(minutes=policy.nudge_cooldown_minutes))
    key = database.digest(cooldown.name, case.author_id)
    if members.count_use(session, case.community, key, cooldown) is None:
        suggestions.offer(case, case.rewrite, is_nudge=True)


def rewrite_priority(case: Case) -> int:
    """The worst first, and all after what moderators asked for."""
    return 2 + max(0, round(100 * (MAX_MAGNITUDE - case.magnitude)))
