"""Full POLQUAD and the simpler strategies. `loop.py` runs them."""

from core.prompting import Prompts

prompts = Prompts(__file__)
