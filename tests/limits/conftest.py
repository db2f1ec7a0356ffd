"""The scenarios' bot and the command line, with a spare provider."""

import pytest

from tests.cli.conftest import polquad  # noqa: F401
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
