"""Fits the editor, a LoRA adapter for the judge's form. Needs the `fit` extra."""
