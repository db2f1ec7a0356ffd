"""Translators between the outside world and the types in `core`."""
