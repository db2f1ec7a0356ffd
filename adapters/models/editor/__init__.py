"""The embedded editor: a small model that writes attempts at an English post, and grades them."""
