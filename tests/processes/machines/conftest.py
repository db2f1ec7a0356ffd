import logging
import threading

import pytest

from bot.cli import main
from tests.support.chat_sites import SITES
from tests.support.databases import BOTH, url_for


@pytest.fixture(params=BOTH)
def url(request):
    return url_for(request)


@pytest.fixture
def polquad(environment, llm, url, capsys, monkeypatch):
    """Runs the command line in this process. It returns the exit status and all the output."""
    environment.update(llm.env | {"POLQUAD_DATABASE_URL": url or "", "POLQUAD_MONITOR_PORT": "0"})
    monkeypatch.setattr(logging.getLogger(), "handlers", [])

    def run(*arguments):
        status = main([str(argument) for argument in arguments])
        return status, "".join(capsys.readouterr())

    return run


@pytest.fixture
async def sites():
    async with SITES["discord"]().opened() as discord, SITES["slack"]().opened() as slack:
        yield discord, slack


@pytest.fixture
def hold():
    """`hold(provider, words)` keeps answers about those words back until `release` is set."""
    releases = []

    def start(provider, words):
        release, answer, held = threading.Event(), provider.respond, []

        def respond(request):
            if words in request.text and not release.is_set():
                held.append(request)
                release.wait(600)
            return answer(request)

        provider.respond = respond
        releases.append(release)
        return held, release

    yield start
    for release in releases:
        release.set()
