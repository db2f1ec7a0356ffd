"""What admins choose for their community, and what moderators can see of the bot's state."""
