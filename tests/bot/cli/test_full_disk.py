import errno
import tempfile

import pytest


def no_room(*_, **__):
    raise OSError(errno.ENOSPC, "No space left on device")


@pytest.mark.parametrize("is_usable", [True, False])
def test_a_full_temporary_folder_is_one_line(polquad, home, tmp_path, monkeypatch, is_usable):
    home.mkdir()
    if is_usable:
        monkeypatch.setattr(tempfile, "mkdtemp", no_room)
    else:
        # Python passes over a folder in which it cannot write a few bytes.
        monkeypatch.setattr(tempfile, "tempdir", None)
        monkeypatch.setattr(tempfile, "_candidate_tempdir_list", lambda: [str(tmp_path / "no")])
    ran = polquad("cases")
    assert ran.status == 1 and "TMPDIR" in ran.err.splitlines()[-1]
    assert "bug" not in ran.err
