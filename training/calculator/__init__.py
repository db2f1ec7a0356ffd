"""Fits the calculator. Needs the `fit` extra; nothing at run time imports it."""
