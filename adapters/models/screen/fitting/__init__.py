"""Fits the screen's weights. Nothing here is imported while the bot runs."""
