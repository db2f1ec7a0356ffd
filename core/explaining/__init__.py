"""Says whether a post is fact or opinion, and which words bias it."""

from core.prompting import Prompts

prompts = Prompts(__file__)
