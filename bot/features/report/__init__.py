"""The weekly report. Jinja2 and matplotlib are loaded only when one is drawn."""
