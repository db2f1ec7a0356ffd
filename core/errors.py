"""Failures that callers tell apart. Their messages never hold a member's text or a secret."""

from datetime import datetime


class PolquadError(Exception):
    """A failure whose message is one line that can be shown to a person."""


class InputError(PolquadError):
    """Bad input or settings. The message says how to put it right."""


class NotInstalledError(InputError):
    """The embedded language model is an extra. Without it, only the work that needs it fails."""


class ModelError(PolquadError):
    """A model call gave no usable answer."""


class BadReplyError(ModelError):
    """The model refused this text, was cut off, or broke the format."""


class ProviderError(ModelError):
    """The provider did not serve the call: a rate limit, an outage, a bad key."""

    def __init__(
        self, message: str, *, may_be_the_text: bool = False, retry_after_seconds: float = 0
    ) -> None:
        super().__init__(message)
        # One text can draw a 500 or a hang every time, from a provider that is otherwise well.
        self.may_be_the_text = may_be_the_text
        self.retry_after_seconds = retry_after_seconds


class BudgetError(PolquadError):
    """A daily budget is spent, so the call was not made."""

    def __init__(self, message: str, until: datetime) -> None:
        super().__init__(message)
        self.until = until


class PlatformError(PolquadError):
    """A chat platform call failed in a way that may pass. A send may still have arrived."""


class RefusedError(PlatformError):
    """The platform said no, and nothing was sent: no permission, no such channel, closed DMs."""


class GoneError(RefusedError):
    """The message to update was deleted, or the reply token has expired."""


class StorageError(PolquadError):
    """The database failed while in use: damage, a broken constraint, a lock held too long."""
