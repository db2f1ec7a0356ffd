"""The embedded model, `local`."""

from adapters.models.local.model import LocalModel

__all__ = ["LocalModel"]
