from tests.bot.conftest import polquad

__all__ = ["polquad"]
