"""Time and tokens, against the paper's protocol."""
