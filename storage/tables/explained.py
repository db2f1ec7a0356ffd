"""The columns of a row whose text can be explained."""

from enum import StrEnum

from pydantic import TypeAdapter
from sqlalchemy import Dialect, TypeDecorator
from sqlmodel import Field, SQLModel

from core.explanation import Explanation
from storage.columns import MemberText, one_of

_EXPLANATION = TypeAdapter(Explanation)


class ExplanationState(StrEnum):
    WAITING = "waiting"
    EXPLAINED = "explained"
    FAILED = "failed"
    # Only a member's request gives up at a cap. A case waits for the next day.
    OVER_BUDGET = "over_budget"


class ExplanationText(TypeDecorator[Explanation]):
    """JSON inside `MemberText`."""

    impl = MemberText
    cache_ok = True

    def process_bind_param(self, value: Explanation | None, dialect: Dialect) -> str | None:
        return None if value is None else _EXPLANATION.dump_json(value).decode()

    def process_result_value(self, value: str | None, dialect: Dialect) -> Explanation | None:
        return None if value is None else _EXPLANATION.validate_json(value)


class Explained(SQLModel):
    # Null until an explanation is asked for.
    explanation_state: ExplanationState | None = Field(
        default=None, sa_type=one_of(ExplanationState)
    )
    # Its phrases are places in the row's text, so it must go whenever that changes.
    explanation: Explanation | None = Field(default=None, sa_type=ExplanationText)

    @property
    def awaits_explanation(self) -> bool:
        return self.explanation_state is ExplanationState.WAITING
