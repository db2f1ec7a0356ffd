import json

import pytest

from adapters.models.encoder import SentenceEncoder
from tests.support.intake import LunchReader


@pytest.fixture
def offline(environment, llm, monkeypatch):
    """The loopback provider as the model, and no encoder to download."""

    environment.update(llm.env, POLQUAD_PASSES="1")
    monkeypatch.setattr(SentenceEncoder, "similarity", lambda *_: 0.8)
    monkeypatch.setattr("bot.llm.models.EncoderReader", LunchReader)


@pytest.fixture
def data(tmp_path):
    def write(rows, name="posts"):
        file = tmp_path / f"{name}.jsonl"
        rows = [{"text": row} if isinstance(row, str) else row for row in rows]
        file.write_text("".join(json.dumps(row) + "\n" for row in rows))
        return file

    return write
