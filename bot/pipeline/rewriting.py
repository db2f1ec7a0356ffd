"""The third stage: give a case its rewrite, by Full POLQUAD."""

from sqlmodel import Session

from bot.gate import Priority
from bot.pipeline.attempt import ModelWork
from bot.pipeline.nudging import nudge_if_due
from bot.wiring import Toolkit
from storage import cases, communities
from storage.tables import Case


def rewriter_version(toolkit: Toolkit) -> str:
    """Names the model and settings that a rewrite is made under."""
    settings = toolkit.settings
    return (
        f"{toolkit.calculator.version} agents={','.join(settings.agents)} tau={settings.tau:g} "
        f"k={settings.max_rewrites} halved={settings.stop_when_halved}"
    )


async def rewrite_case(work: ModelWork, case: Case) -> Case:
    """Return the case as it then stands."""
    toolkit, text = work.toolkit, case.text
    if not case.needs_rewrite or text is None:
        return case
    database = toolkit.database
    policy = await database.read(communities.policy_for, case.community, case.home_channel_id)
    tried = await work.attempt(
        case.community,
        Priority.REWRITING,
        lambda meter: toolkit.neutralizer_for(policy.threshold).neutralize(
            text, toolkit.strategy(), meter, reply_to=case.reply_to_text, original=case.score
        ),
    )

    def record(session: Session) -> Case | None:
        updated = cases.record_rewrite(
            session,
            case.community,
            case,
            result=tried.value,
            failure=tried.failure,
            rewriter=rewriter_version(toolkit),
            usage=tried.usage,
        )
        if updated:
            nudge_if_due(session, database, updated)
        return updated

    return await database.write(record) or case
