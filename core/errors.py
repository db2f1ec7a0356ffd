"""Failures that callers tell apart. Their messages never hold a member's text or a secret."""


class PolquadError(Exception):
    """A failure whose message is one line that can be shown to a person."""


class InputError(PolquadError):
    """Bad input or settings. The message says how to put it right."""


class ModelError(PolquadError):
    """A model call gave no usable answer."""


class BadReplyError(ModelError):
    """The model refused this text, was cut off, or broke the format."""


class ProviderError(ModelError):
    """The provider is at fault, whatever the text: a rate limit, an outage, a bad key."""


class PlatformError(PolquadError):
    """A chat platform call failed in a way that may pass. A send may still have arrived."""


class RefusedError(PlatformError):
    """The platform said no, and nothing was sent: no permission, no such channel, closed DMs."""


class GoneError(RefusedError):
    """The message to update was deleted, or the reply token has expired."""
