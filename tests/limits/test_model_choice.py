import pytest

from bot.model_choice import choices, try_model
from bot.settings import Settings
from core.errors import InputError, ProviderError
from tests.support.provider import http_error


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
        choices(Settings(**models))


async def test_each_model_is_tried_alone_and_its_own_settings_are_named(llm, spare):
    settings = Settings(
        model=llm.model, api_base=llm.url, fallback_model="openai/b", fallback_api_base=spare.url
    )
    main, fallback = choices(settings)
    spare.fault = http_error(404)
    await try_model(main, settings)
    with pytest.raises(ProviderError, match="POLQUAD_FALLBACK_API_BASE"):
        await try_model(fallback, settings)
    assert len(llm.requests) == len(spare.requests) == 1
