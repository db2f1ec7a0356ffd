import json
import logging
from dataclasses import dataclass

import pytest

from bot.cli import main


@dataclass
class Ran:
    status: int
    out: str
    err: str

    @property
    def lines(self):
        return [json.loads(line) for line in self.out.splitlines()]

    def column(self, name):
        return [line[name] for line in self.lines]


@pytest.fixture
def polquad(environment, llm, capsys, monkeypatch):
    """Runs the command line in this process, on the loopback provider."""
    environment.update(llm.env)
    monkeypatch.setattr("adapters.models.hosted.model._backoff", lambda _: 0)
    monkeypatch.setattr(logging.getLogger(), "handlers", [])

    def run(*arguments):
        status = main([str(argument) for argument in arguments])
        return Ran(status, *capsys.readouterr())

    return run
