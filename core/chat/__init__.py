"""Messages, cards and a community's choices, the same on every platform."""
