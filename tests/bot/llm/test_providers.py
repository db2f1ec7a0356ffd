import pytest

from adapters.models.hosted import HostedModel
from bot.llm.models import ModelState
from bot.llm.providers import configured_models, try_model
from bot.runtime import open_runtime
from bot.settings import Settings
from core.errors import InputError, ProviderError
from core.usage import Meter
from tests.support.provider import http_error
from tests.support.samples import STRIDENT, eventually


@pytest.mark.parametrize(
    "models",
    [
        {"fallback_model": "local"},
        {"model": "openai/a", "fallback_model": "openai/a"},
        {"fallback_api_base": "http://127.0.0.1:1"},
    ],
)
def test_a_fallback_must_be_another_model(models):
    with pytest.raises(InputError, match="POLQUAD_FALLBACK_MODEL"):
        configured_models(Settings(**models))


async def test_each_model_is_tried_alone_and_its_own_settings_are_named(llm, spare):
    settings = Settings(
        model=llm.model, api_base=llm.url, fallback_model="openai/b", fallback_api_base=spare.url
    )
    main, fallback = configured_models(settings)
    spare.fault = http_error(404)
    await try_model(main, settings)
    with pytest.raises(ProviderError, match="POLQUAD_FALLBACK_API_BASE"):
        await try_model(fallback, settings)
    assert len(llm.requests) == len(spare.requests) == 1


async def test_an_embedded_fallback_is_prepared_at_the_start_and_costs_no_money(
    home, llm, spare, monkeypatch
):
    class StandIn(HostedModel):
        is_prepared = False

        def __init__(self, *_, **__):
            super().__init__("openai/embedded", api_base=spare.url)

        async def prepare(self):
            StandIn.is_prepared = True

    monkeypatch.setattr("adapters.models.local.model.LocalModel", StandIn)
    monkeypatch.setattr("adapters.models.local.catalogue.has_editor", lambda _: False)
    settings = Settings(
        home=home, model=llm.model, api_base=llm.url, fallback_model="local", calculator="model"
    )
    llm.fault = http_error(401)
    async with open_runtime(settings, pause_seconds=0.01) as runtime:
        await runtime.prepare()
        assert StandIn.is_prepared
        with pytest.raises(ProviderError):
            await runtime.calculator.score(STRIDENT, Meter())
        await eventually(lambda: runtime.models.state is ModelState.FALLBACK)
        fallback = runtime.models.current
        assert (fallback.gate.width, fallback.model.costs_money) == (1, False)
        assert (await fallback.calculator.score(STRIDENT, Meter())).position.x == 8
