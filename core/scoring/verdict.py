"""What `assess` concludes about a post."""

from collections.abc import Collection
from dataclasses import dataclass

from core.compass import Score
from core.scoring.reasons import Reason, Reasons


@dataclass(frozen=True)
class Verdict:
    # None when no model would give one.
    score: Score | None
    # Empty when nothing is flagged.
    reasons: Reasons = ()
    # As the post has it.
    watched_phrase: str | None = None
    # The start and end, in the post as it was written, of the words that weighed most.
    causes: tuple[tuple[int, int], ...] = ()
    # Its author's posts just before, when it is flagged only together with them.
    lead_up: str | None = None
    # This is only the encoder's view: the language model is to score it, and was not asked.
    awaits_model: bool = False
    # That would only be a second opinion, so this verdict stands if there is none.
    is_only_in_doubt: bool = False
    # The encoder finds nothing in it that could matter, so no language model need be paid.
    is_ordinary_chat: bool = False

    def has(self, among: Collection[Reason]) -> bool:
        return any(reason in among for reason in self.reasons)

    @property
    def is_always_flagged(self) -> bool:
        """For a reason that no threshold changes."""
        return any(reason is not Reason.PARTISAN for reason in self.reasons)
