"""The trained calculator: a quick reader clears ordinary chat, and a close one reads the rest."""
