"""Reinforced calibration: draws a writer towards the political centre.

`words.py` is the `embedding` mode, and `clauses.py` the `classifier` mode.
"""
