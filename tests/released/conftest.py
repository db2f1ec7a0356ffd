from tests.bot.conftest import polquad
from tests.scenarios.conftest import chat, no_real_platforms

__all__ = ["chat", "no_real_platforms", "polquad"]
