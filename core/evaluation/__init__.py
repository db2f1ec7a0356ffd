"""The metrics of an evaluation. Importing them loads SciPy."""
