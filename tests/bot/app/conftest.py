import socket
import sys

import pytest

from tests.processes.test_run import servers

__all__ = ["servers"]


@pytest.fixture
def port():
    """Bound but not listening, so that only a server that asks for it by number can have it."""
    with socket.socket() as reserved:
        reserved.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        reserved.bind(("127.0.0.1", 0))
        number = reserved.getsockname()[1]
        if sys.platform != "linux":  # Others do not let two sockets share it.
            reserved.close()
        yield number
