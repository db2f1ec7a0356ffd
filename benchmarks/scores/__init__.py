"""The screen and the calculator, measured on labelled files."""
