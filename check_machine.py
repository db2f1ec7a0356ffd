"""Says, before anything is installed, that some dependency has no build for this machine.

It must run on Pythons that POLQUAD does not.
"""

import platform
import sys


def _release(version: str) -> "tuple[int, ...]":
    return tuple(int(part) for part in version.split(".")[:2] if part.isdigit())


def problem() -> "str | None":
    machine, system = platform.machine().lower(), platform.system()
    latest, here = (3, 14), ""
    if system == "Darwin":
        macos = _release(platform.mac_ver()[0])
        # A Python built for an old macOS sees every later one as 10.16.
        if macos < (13,) and macos != (10, 16):
            return "POLQUAD needs macOS 13 or later."
        if machine == "x86_64" or macos[0] == 13:
            latest, here = (3, 13), " on this Mac"
    elif system == "Linux":
        library, version = platform.libc_ver()
        if library != "glibc" or _release(version) < (2, 28):
            return "POLQUAD needs a Linux with glibc 2.28 or later, or else Docker."
        if machine not in ("x86_64", "aarch64") or sys.maxsize < 2**32:
            return "POLQUAD needs a 64-bit x86 or ARM system."
    if not (3, 11) <= _release(platform.python_version()) <= latest:
        return f"POLQUAD needs Python 3.11 to 3.{latest[1]}{here}: make PYTHON=python3.13"
    return None


if __name__ == "__main__":
    sys.exit(problem())
