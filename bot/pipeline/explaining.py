"""The stage that says why: beside a case's rewrite, or when a member asks."""

from collections.abc import Awaitable

from sqlmodel import Session

from bot.gate import Priority
from bot.pipeline.attempt import ModelWork, Tried
from bot.pipeline.nudging import nudge_if_due
from core.errors import BudgetError, ProviderError
from core.explainer import explain
from core.explanation import Explanation
from core.message import Community
from storage import explanations
from storage.tables import Case, Request
from storage.tables.explained import ExplanationState


async def explain_case(work: ModelWork, case: Case) -> tuple[Case, str | None]:
    """Return the case as it then stands, and the failure if there was one."""
    database = work.toolkit.database
    if not case.needs_explanation or case.text is None:
        return case, None
    priority = Priority.REQUESTED if case.is_rewrite_requested else Priority.REWRITING
    tried = await _attempt(work, case.community, priority, case.text)

    def record(session: Session) -> Case | None:
        updated = explanations.record_for_case(session, case, tried.value, tried.usage)
        if updated:
            nudge_if_due(session, database, updated)
        return updated

    return await database.write(record) or case, tried.failure


async def explain_request(work: ModelWork, request: Request) -> str | None:
    """Store the explanation, or return why there is none. The member can click again."""
    if not request.awaits_explanation:
        return None
    explanation, state = None, ExplanationState.FAILED
    try:
        tried = await _attempt(work, request.community, Priority.INTERACTIVE, request.text)
    except BudgetError as error:
        state, failure = ExplanationState.OVER_BUDGET, str(error)
    except ProviderError as error:
        failure = str(error)
    else:
        explanation, failure = tried.value, tried.failure or ""
    if explanation:
        state = ExplanationState.EXPLAINED
    await work.toolkit.database.write(explanations.record_for_request, request, state, explanation)
    return failure or None


def _attempt(
    work: ModelWork, community: Community, priority: Priority, text: str
) -> Awaitable[Tried[Explanation]]:
    return work.attempt(
        community, priority, lambda chosen, meter: explain(chosen.model, text, meter)
    )
