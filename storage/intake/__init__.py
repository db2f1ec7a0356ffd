"""What is kept of messages that are not cases."""
