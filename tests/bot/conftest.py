"""The scenarios' bot and the command line, with a spare provider."""

import json
import logging
from dataclasses import dataclass

import pytest

from bot.cli import main
from tests.scenarios.conftest import bot, chat, hold, no_real_platforms, watching  # noqa: F401
from tests.support.provider import Provider
from tests.support.samples import teach


@pytest.fixture(autouse=True)
def no_backoff(monkeypatch):
    monkeypatch.setattr("adapters.models.hosted.model._backoff", lambda _: 0)


@pytest.fixture
def spare():
    """A second provider, with a scale of its own: its centre is 2 to the left."""
    with Provider() as provider:
        teach(provider)
        provider.scores.update(traitors=(6, 0), crooks=(-10, 0), harming=(-1.5, 0))
        provider.default_score = (-2, 0)
        yield provider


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
    monkeypatch.setattr(logging.getLogger(), "handlers", [])

    def run(*arguments):
        status = main([str(argument) for argument in arguments])
        return Ran(status, *capsys.readouterr())

    return run
