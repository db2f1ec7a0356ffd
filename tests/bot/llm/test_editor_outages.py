"""The embedded editor and language model share a gate, and each has its own outages."""

import asyncio
from unittest.mock import AsyncMock

import pytest

from bot.llm.models import ModelState
from bot.llm.providers import BuiltModel
from bot.runtime import open_runtime
from bot.settings import Settings
from core.compass import ORIGIN, Score
from core.errors import ProviderError
from core.models import Post
from core.usage import Meter
from tests.support.samples import eventually


class Embedded:
    """Stands in for either."""

    name, prompt_version, deterministic = "local", "1", True
    is_down = False

    async def prepare(self):
        if self.is_down:
            raise ProviderError("It stopped.")

    async def score(self, posts, meter):
        await self.prepare()
        return [Score(ORIGIN)]

    async def edit(self, post, meter, *, is_light, by_chance):
        await self.prepare()
        return []

    async def close(self):
        pass


@pytest.fixture
def parts(monkeypatch):
    parts = {"model": Embedded(), "editor": Embedded()}
    built = BuiltModel(parts["model"], 1, AsyncMock(), parts["editor"])
    monkeypatch.setattr("bot.llm.models.build", lambda *_, **__: built)
    return parts


async def call(models, part):
    chosen = models.current
    async with asyncio.timeout(10):
        if part == "editor":
            await chosen.editor.edit("Hello", Meter(), is_light=True, by_chance=False)
        else:
            await chosen.model.score([Post("Hello")], Meter())


async def break_down(models, parts, part):
    parts[part].is_down = True
    with pytest.raises(ProviderError, match="It stopped"):
        await call(models, part)


@pytest.mark.parametrize(("down", "well"), [("editor", "model"), ("model", "editor")])
async def test_an_outage_of_one_leaves_the_other_at_work(home, parts, down, well):
    async with open_runtime(Settings(home=home, model="local"), pause_seconds=0.01) as runtime:
        models = runtime.models
        await break_down(models, parts, down)
        await eventually(lambda: models.trouble)
        assert ("The editor" in models.trouble) == (down == "editor")
        assert models.state is ModelState.MAIN and await models.available()
        assert models.may_fail_again
        await call(models, well)
        with pytest.raises(ProviderError, match="gives no usable answer"):
            await call(models, down)

        await break_down(models, parts, well)
        await eventually(lambda: models.state is ModelState.PAUSED)
        assert not models.may_fail_again
        parts[down].is_down = parts[well].is_down = False
        await eventually(lambda: not models.trouble)
        await call(models, down)


@pytest.mark.parametrize(("down", "well"), [("editor", "model"), ("model", "editor")])
async def test_a_call_that_awaits_a_probe_holds_up_none_of_the_others(home, parts, down, well):
    async with open_runtime(Settings(home=home, model="local"), pause_seconds=60) as runtime:
        await break_down(runtime.models, parts, down)
        held = asyncio.create_task(call(runtime.models, down))
        await asyncio.sleep(0)
        await call(runtime.models, well)
        assert not held.done()
        held.cancel()
