"""What moderators see of cases, and what they can do with them."""
