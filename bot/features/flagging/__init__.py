"""From a post to a case with a rewrite. `bot.live_path` puts the steps in order."""
