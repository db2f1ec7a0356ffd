"""A case's delivery: what moderators and its author have been sent, and are still owed."""

from datetime import datetime
from enum import StrEnum

from sqlalchemy.ext.hybrid import hybrid_property
from sqlmodel import Field

from storage.columns import MemberText, Moment, RowId, one_of
from storage.tables.base import Versioned, is_set


class SuggestionState(StrEnum):
    """In every state, the suggestion is in its author's inbox."""

    WAITING = "waiting"
    # A message was begun and its fate is not known. It is never sent again.
    UNCERTAIN = "uncertain"
    DIRECT = "direct"
    # The author has opted out.
    INBOX = "inbox"
    # They were told of it privately, beside their post.
    TOLD = "told"
    # The platform would carry no message to them.
    REFUSED = "refused"


class DeliveryPart(Versioned):
    # A case may have a card of its own, a place in a digest, both, or (in shadow mode) neither.
    has_card: bool = True
    # It became urgent after its card was sent, and a changed card makes no sound.
    owes_alarm: bool = False
    # Whether the new message for it pings, which a cooldown may rule out.
    may_ping: bool = False
    digest_id: int | None = Field(default=None, sa_type=RowId, index=True)

    # A case has one suggestion at most.
    suggestion_state: SuggestionState | None = Field(default=None, sa_type=one_of(SuggestionState))
    suggestion_text: str | None = Field(default=None, sa_type=MemberText)
    suggested_at: datetime | None = Field(default=None, sa_type=Moment)
    # Sent by nudge mode, and not by a moderator.
    is_nudge: bool = False
    # A moderator asked for the rewrite to be offered as soon as there is one.
    awaits_suggestion: bool = False
    # An appeal's notice goes to the review channel, and its outcome to the author, who also
    # hears that way of a sanction that is withdrawn or lifted.
    owes_appeal_notice: bool = False
    owes_appeal_outcome: bool = False
    # The author's direct message, which is out of date while `version` is ahead of its own.
    direct_channel_id: str | None = None
    direct_id: str | None = None
    direct_version: int = 0

    @hybrid_property
    def owes_author(self) -> bool:
        """Whether a direct message has yet to be sent or brought up to date."""
        is_outdated = is_set(self.direct_id) & (self.version > self.direct_version)
        is_waiting = self.suggestion_state == SuggestionState.WAITING
        return is_outdated | is_waiting | self.owes_appeal_outcome
