"""NewsLens: five agents turn an article into a framing map. `reader.py` runs them."""
