"""Every language-model call passes through here: its turn, its budget and its fallback."""
