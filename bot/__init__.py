"""Wires the method, the storage and the platforms into a bot and a command line."""
