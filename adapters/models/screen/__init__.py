"""An operator's own screen, from `fit-screen`: a small learned head on the sentence encoder."""

from adapters.models.screen.screen import EncoderScreen

__all__ = ["EncoderScreen"]
