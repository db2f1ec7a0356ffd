"""The calculator, measured through `scan` on labelled files."""
