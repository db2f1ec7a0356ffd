"""`/neutralize`: a private rewrite that its member can edit, try again and post."""
