import errno
import tempfile
from pathlib import Path

import pytest
from py3langid import langid

from core.errors import InputError
from core.text import language


@pytest.fixture(autouse=True)
def not_yet_loaded(monkeypatch):
    monkeypatch.setattr(language, "_identifier", language._identifier.__wrapped__)


def test_a_full_temporary_folder_is_named(monkeypatch):
    def no_room(**_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(tempfile, "TemporaryFile", no_room)
    with pytest.raises(InputError, match="TMPDIR"):
        language.language_of("hello")


def test_a_model_that_is_cut_short_is_named(tmp_path, monkeypatch):
    whole = Path(langid.__file__).parent / langid.MODEL_FILE
    (cut := tmp_path / whole.name).write_bytes(whole.read_bytes()[:1000])
    monkeypatch.setattr(langid, "MODEL_FILE", str(cut))
    with pytest.raises(InputError, match="damaged"):
        language.language_of("hello")
