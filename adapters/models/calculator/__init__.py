"""The trained calculator: one small encoder that reads a post in milliseconds."""
