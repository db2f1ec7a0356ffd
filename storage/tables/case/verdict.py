"""A case's verdict: why it is here, and its score."""

from collections.abc import Collection
from datetime import datetime
from enum import StrEnum
from typing import Any

from sqlalchemy.ext.hybrid import hybrid_method, hybrid_property
from sqlmodel import Field

from core.compass import Position, Score
from core.explaining.explanation import Bias, Explanation, Phrase
from core.scoring.reasons import (
    BY_SCORE,
    EVIDENCE,
    NO_OFFENCE,
    SENT_IN,
    URGENT,
    Reason,
    Reasons,
    in_order,
    marks_of,
)
from core.scoring.verdict import Verdict
from storage.columns import MemberJson, MemberText, Moment, ReasonList, one_of
from storage.tables.base import Table, is_not


class Origin(StrEnum):
    """What first brought a case here, which its reasons may have outgrown."""

    FLAG = "flag"
    # A member sent it to the moderators. If they confirm it, the bot missed it.
    REPORT = "report"
    # It has a phrase that the community watches for, and is not over the threshold.
    PHRASE = "phrase"
    # The model would not score it.
    UNSCORED = "unscored"


class VerdictPart(Table):
    # Empty once an edit or a new score has cleared the post.
    reasons: Reasons = Field(default=(), sa_type=ReasonList)
    origin: Origin = Field(default=Origin.FLAG, sa_type=one_of(Origin))
    watched_phrase: str | None = Field(default=None, sa_type=MemberText)
    # Its phrases are places in the case's text, so it must go whenever that changes.
    explanation: Explanation | None = Field(default=None, sa_type=MemberJson(Explanation))
    # Its author's posts just before, when it was flagged only together with them.
    lead_up: str | None = Field(default=None, sa_type=MemberText)
    # When a member last sent it to the moderators. Who did is not kept.
    reported_at: datetime | None = Field(default=None, sa_type=Moment)
    report_notes: tuple[str, ...] | None = Field(default=None, sa_type=MemberJson(tuple[str, ...]))

    # False while it has no score, when the figures below mean nothing.
    is_scored: bool = True
    x: float = 0.0
    y: float = 0.0
    magnitude: float = 0.0
    political: bool | None = None
    scale: int | None = None
    model: str = ""
    prompt_version: str = ""

    @hybrid_method
    def has(self, among: Collection[Reason]) -> Any:
        """Whether it has any of these reasons. Like a `hybrid_property`, it serves a query too."""
        if isinstance(self, type):
            return ReasonList.holds_any(self.reasons, among)
        return any(reason in among for reason in self.reasons)

    @property
    def has_heat(self) -> bool:
        return self.is_scored and self.political is not False

    @property
    def score(self) -> Score:
        placed = Score(Position(self.x, self.y), political=self.political, scale=self.scale)
        return placed.marked(marks_of(self.reasons))

    @property
    def causes(self) -> tuple[tuple[int, int], ...]:
        phrases = self.explanation.phrases if self.explanation else ()
        return tuple((phrase.start, phrase.end) for phrase in phrases)

    @hybrid_property
    def is_no_offence(self) -> bool:
        """A risk shields no threat, and a member's word for one shields no flagged offence."""
        is_grave = self.has((EVIDENCE | URGENT) - NO_OFFENCE)
        is_found: bool = self.has(NO_OFFENCE - SENT_IN) & is_not(is_grave)
        is_said: bool = self.has(NO_OFFENCE) & is_not(self.has((BY_SCORE | URGENT) - NO_OFFENCE))
        return is_found | is_said

    @property
    def offence(self) -> Reason | None:
        """The gravest reason that can be held against its author."""
        return next((reason for reason in self.reasons if reason not in NO_OFFENCE), None)

    @property
    def findings(self) -> Reasons:
        """Its reasons, without those that members gave."""
        return tuple(reason for reason in self.reasons if reason not in SENT_IN)

    @property
    def verdict(self) -> Verdict:
        score = self.score if self.is_scored else None
        return Verdict(score, self.reasons, self.watched_phrase, self.causes, self.lead_up)

    def set_causes(self, verdict: Verdict) -> None:
        phrases = tuple(Phrase(*place) for place in verdict.causes)
        self.explanation = Explanation(None, Bias.HIGH, phrases) if phrases else None
        self.lead_up = verdict.lead_up

    def set_score(self, score: Score, model: str, prompt_version: str) -> None:
        self.x, self.y, self.magnitude = score.position.x, score.position.y, score.magnitude
        self.political, self.scale, self.is_scored = score.political, score.scale, True
        self.model, self.prompt_version = model, prompt_version

    def add_reasons(self, *reasons: Reason) -> None:
        self.reasons = in_order((*self.reasons, *reasons))


def origin_of(reasons: Reasons) -> Origin:
    return Origin.FLAG if reasons[0] in BY_SCORE else Origin(reasons[0].value)
