"""Puts the features together, for the commands that run, check or set up the bot."""
