"""A case's rewrite, and what the models have cost for it."""

from enum import StrEnum

from sqlmodel import Field

from core.rewriting.result import Neutralization
from core.usage import Usage
from storage.columns import MemberJson, one_of
from storage.tables.base import Table


class RewriteState(StrEnum):
    WAITING = "waiting"
    FAILED = "failed"
    # It waits until a moderator asks: by its reasons, as a copy, or in an incident.
    ON_REQUEST = "on_request"
    # So is one that a backlog left no room for.
    DEFERRED = "deferred"
    # The rest are the values of `Conclusion`.
    REWRITTEN = "rewritten"
    ALREADY_NEUTRAL = "already_neutral"
    NO_IMPROVEMENT = "no_improvement"
    NO_POINT = "no_point"
    ABUSIVE = "abusive"
    WITHHELD = "withheld"


UNTIL_ASKED = (RewriteState.ON_REQUEST, RewriteState.DEFERRED)


class RewritePart(Table):
    rewrite_state: RewriteState = Field(default=RewriteState.WAITING, sa_type=one_of(RewriteState))
    # Rises whenever a rewrite is asked for. A result for an earlier one is discarded.
    rewrite_attempt: int = 0
    # A moderator asked for this rewrite, so it goes first and is never deferred.
    is_rewrite_requested: bool = False
    # The settings that the rewrite was made under.
    rewriter: str | None = None
    rewrite_failure: str | None = None
    result: Neutralization | None = Field(default=None, sa_type=MemberJson(Neutralization))
    rewrite_x: float | None = None
    rewrite_y: float | None = None

    calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    cost_usd: float | None = 0.0

    @property
    def rewrite(self) -> str | None:
        return self.result.best.text if self.result and self.result.best else None

    @property
    def usage(self) -> Usage:
        return Usage(self.calls, self.input_tokens, self.output_tokens, self.cost_usd)
