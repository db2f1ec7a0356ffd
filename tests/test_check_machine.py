import platform

import pytest

from check_machine import problem


@pytest.mark.parametrize(
    ("system", "version", "machine", "python", "need"),
    [
        ("Linux", "2.28", "x86_64", "3.11.0", None),
        ("Linux", "2.39", "aarch64", "3.14.1", None),
        ("Linux", "2.39", "x86_64", "3.15.0", "Python 3.11 to 3.14"),
        ("Linux", "2.39", "x86_64", "3.9.2", "Python 3.11 to 3.14"),
        ("Linux", "2.17", "x86_64", "3.12.0", "glibc 2.28"),
        ("Linux", "2.36", "armv7l", "3.11.2", "64-bit"),
        ("Darwin", "13.7", "x86_64", "3.13.0", None),
        ("Darwin", "14.0", "arm64", "3.14.0", None),
        ("Darwin", "15.1", "x86_64", "3.14.0", "Python 3.11 to 3.13"),
        ("Darwin", "13.7", "arm64", "3.14.0", "Python 3.11 to 3.13"),
        ("Darwin", "12.7", "arm64", "3.12.0", "macOS 13"),
    ],
)
def test_a_machine_without_builds_is_told_what_it_needs(
    monkeypatch, system, version, machine, python, need
):
    answers = {"system": system, "machine": machine, "python_version": python}
    for name, answer in (answers | {"mac_ver": (version,), "libc_ver": ("glibc", version)}).items():
        monkeypatch.setattr(platform, name, lambda answer=answer: answer)
    assert need in problem() if need else problem() is None
