"""The stages of a message's way. Jobs and `scan` call the same ones, and each can be rerun."""
