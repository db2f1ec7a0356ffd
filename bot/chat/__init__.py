"""Commands, actions and cards, written once for every platform."""
