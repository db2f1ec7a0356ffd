"""The commands that produce the published figures. Run them from the repository root."""
