"""The experiments and measurements behind `polquad eval` and `polquad audit`."""

from core.prompting import Prompts

prompts = Prompts(__file__)
