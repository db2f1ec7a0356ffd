"""The columns of a row whose text can be explained."""

from enum import StrEnum

from sqlmodel import Field, SQLModel

from core.explanation import Explanation
from storage.columns import MemberJson, one_of


class ExplanationState(StrEnum):
    WAITING = "waiting"
    EXPLAINED = "explained"
    FAILED = "failed"
    # Only a member's request gives up at a cap. A case waits for the next day.
    OVER_BUDGET = "over_budget"


class Explained(SQLModel):
    # Null until an explanation is asked for.
    explanation_state: ExplanationState | None = Field(
        default=None, sa_type=one_of(ExplanationState)
    )
    # Its phrases are places in the row's text, so it must go whenever that changes.
    explanation: Explanation | None = Field(default=None, sa_type=MemberJson(Explanation))

    @property
    def awaits_explanation(self) -> bool:
        return self.explanation_state is ExplanationState.WAITING
