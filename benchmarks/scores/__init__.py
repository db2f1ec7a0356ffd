"""The calculator in each of its modes, measured on labelled files."""
