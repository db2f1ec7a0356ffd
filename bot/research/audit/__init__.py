"""The work behind `polquad audit`: does the configured model take sides?"""

from core.prompting import Prompts

prompts = Prompts(__file__)
