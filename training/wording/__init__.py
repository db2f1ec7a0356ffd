"""Fits the part of the close reader that finds slanted wording and propaganda techniques."""
