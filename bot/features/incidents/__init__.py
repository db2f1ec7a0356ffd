"""One card for many cases: an argument, which moderators can calm, or a flood."""
