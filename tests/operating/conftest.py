from tests.cli.conftest import polquad
from tests.scenarios.test_process import servers

__all__ = ["polquad", "servers"]
