"""The embedded model, `local`."""
