"""What reaches a post's author, and what members send to moderators."""
