"""The third stage: give a case its rewrite, by Full POLQUAD."""

from sqlmodel import Session

from bot.gate import Priority
from bot.models import Deployment
from bot.pipeline.attempt import ModelWork
from bot.pipeline.nudging import nudge_if_due
from bot.settings import Settings
from core.result import Neutralization
from core.trained_calculator import TrainedCalculator
from core.usage import Meter
from storage import cases, communities
from storage.tables import Case


def rewriter_version(calculator: TrainedCalculator, settings: Settings) -> str:
    """Names the model and settings that a rewrite is made under."""
    return (
        f"{calculator.version} agents={','.join(settings.agents)} tau={settings.tau:g} "
        f"k={settings.max_rewrites} halved={settings.stop_when_halved}"
        + ("" if settings.steering == "off" else f" steering={settings.steering}")
        + (f" writer={settings.model}" if settings.calculator == "encoder" else "")
    )


async def rewrite_case(work: ModelWork, case: Case) -> Case:
    """Return the case as it then stands."""
    toolkit, text = work.toolkit, case.text
    if not case.needs_rewrite or text is None:
        return case
    database = toolkit.database
    policy = await database.read(communities.policy_for, case.community, case.home_channel_id)

    async def neutralize(chosen: Deployment, meter: Meter) -> Neutralization:
        # Another model's score is on another scale, so this one then scores the post itself.
        is_own = chosen.calculator.version == f"{case.model}@{case.prompt_version}"
        return await toolkit.neutralizer_for(policy.threshold, chosen).neutralize(
            text,
            toolkit.strategy(),
            meter,
            reply_to=case.reply_to_text,
            original=case.score if is_own else None,
        )

    priority = Priority.REQUESTED if case.is_rewrite_requested else Priority.REWRITING
    tried = await work.attempt(case.community, priority, neutralize)

    def record(session: Session) -> Case | None:
        updated = cases.record_rewrite(
            session,
            case.community,
            case,
            result=tried.value,
            failure=tried.failure,
            rewriter=rewriter_version(tried.calculator, toolkit.settings),
            usage=tried.usage,
        )
        if updated:
            nudge_if_due(session, database, updated)
        return updated

    return await database.write(record) or case
