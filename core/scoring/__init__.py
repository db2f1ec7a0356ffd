"""Why a post is flagged. `assess.py` decides, on the calculator's score."""

from core.prompting import Prompts

prompts = Prompts(__file__)
