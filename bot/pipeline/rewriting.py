"""The third stage: give a case its rewrite, by Full POLQUAD."""

from bot.gate import Priority
from bot.pipeline.attempt import ModelWork
from bot.wiring import Toolkit
from storage import cases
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
    tried = await work.attempt(
        case.community,
        Priority.REWRITING,
        lambda meter: toolkit.neutralizer.neutralize(
            text, toolkit.strategy(), meter, reply_to=case.reply_to_text, original=case.score
        ),
    )
    updated = await toolkit.database.write(
        cases.record_rewrite,
        case.community,
        case,
        result=tried.value,
        failure=tried.failure,
        rewriter=rewriter_version(toolkit),
        usage=tried.usage,
    )
    return updated or case
