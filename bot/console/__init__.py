"""The review console: web pages on the actions and the storage that chat uses."""
