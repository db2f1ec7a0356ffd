"""Takes an export through the live path, for the command line and the console."""
