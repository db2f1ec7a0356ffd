"""On PYTHONPATH, this records every name lookup and connection, and blocks those not allowed.

It sees what goes through Python's sockets, in the process and in any Python that it starts.
"""

import os
import sys

_ALLOWED = os.environ["RECORDER_ALLOWS"].split()
_LOG = os.open(os.environ["RECORDER_LOG"], os.O_WRONLY | os.O_APPEND | os.O_CREAT)


def _record(event, arguments):
    if event == "socket.getaddrinfo":
        address = arguments[:2]
    elif event in ("socket.gethostbyname", "socket.gethostbyaddr", "socket.getnameinfo"):
        address = arguments[0]
    elif event in ("socket.connect", "socket.sendto", "socket.sendmsg") and arguments[1]:
        address = arguments[1]
    else:
        return
    parts = address[:2] if isinstance(address, tuple) else [address]
    contact = ":".join(part.decode() if isinstance(part, bytes) else str(part) for part in parts)
    os.write(_LOG, f"{contact}\n".encode())
    if contact not in _ALLOWED:
        raise PermissionError(f"{contact} is not allowed")


sys.addaudithook(_record)
