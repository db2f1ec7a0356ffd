"""NewsLens: five agents turn an article into a framing map. `reader.py` runs them."""

from core.prompting import Prompts

prompts = Prompts(__file__)
