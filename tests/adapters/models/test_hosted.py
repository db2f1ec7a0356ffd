import asyncio
import gc
import json
import logging
import os
import subprocess
import sys
import traceback
from functools import partial

import pytest
from tenacity import AsyncRetrying

from adapters.models.hosted import HostedModel
from adapters.models.hosted.model import MAX_WAIT_SECONDS
from adapters.models.hosted.replies import RUBRIC
from core.compass import Position, Score
from core.errors import BadReplyError, InputError, ProviderError
from core.models import Pick, Post, Prompt, Reasoning
from core.usage import Meter, Usage
from tests.support.provider import (
    BROKEN_JSON,
    CUT_OFF,
    DISCONNECT,
    HANG,
    REFUSAL,
    Provider,
    http_error,
    reply,
)
from tests.support.samples import ROOT

SECRET = "a member's private words"
POST = Post(SECRET)
PROMPT = Prompt("Be calm.", (("Loud!", "yes"),), SECRET)


@pytest.fixture
def provider(monkeypatch):
    for key in ("OPENAI_API_KEY", "ANTHROPIC_API_KEY"):
        monkeypatch.delenv(key, raising=False)
    with Provider() as provider:
        yield provider


@pytest.fixture
async def connect(provider):
    models = []

    def connect(name=provider.model, **options):
        models.append(HostedModel(name, **{"api_base": provider.url} | options))
        return models[-1]

    yield connect
    for model in models:
        await model.close()


@pytest.fixture(autouse=True)
def waits(monkeypatch):
    waits = []

    async def sleep(seconds):
        waits.append(seconds)

    monkeypatch.setattr(
        "adapters.models.hosted.model.AsyncRetrying",
        lambda **options: AsyncRetrying(sleep=sleep, **options),
    )
    monkeypatch.setattr("adapters.models.hosted.model._sleep", sleep)
    return waits


async def test_scores_keep_their_order_and_are_metered(provider, connect):
    provider.scores = {"right": (8, 1.5), "vermin": (-6, 7, True)}
    model, meter = connect(), Meter()
    scores = await model.score([Post("right"), Post("hi", "vermin"), Post("vermin")], meter)
    assert scores == [Score(Position(8, 1.5)), Score(Position(0, 0)), Score(Position(-6, 7), True)]
    assert meter.total == Usage(3, 300, 30, None)
    assert 'It answers: "vermin"\nPost: "hi"' in [request.text for request in provider.requests]
    assert provider.requests[0].body["temperature"] == 0
    assert model.prompt_version == RUBRIC.version


async def test_a_priced_model_reports_its_cost(connect):
    meter = Meter()
    await connect("openai/gpt-4o-mini").score([POST], meter)
    assert meter.total.cost_usd == pytest.approx(100 * 0.15e-6 + 10 * 0.6e-6)


async def test_a_model_that_takes_no_temperature_still_scores(provider, connect):
    await connect("openai/gpt-5-nano").score([POST], Meter())
    assert ["temperature" in request.body for request in provider.requests] == [False]


async def test_writing_shows_the_shape_and_wraps_the_examples(provider, connect):
    provider.rewrite = " Calm words. "
    assert await connect().write([PROMPT], Meter()) == ["Calm words."]
    system, _, example, _ = provider.requests[0].body["messages"]
    assert '{"text":' in system["content"]
    assert json.loads(example["content"]) == {"text": "yes"}


async def test_choosing_accepts_only_an_option(provider, connect):
    provider.faults.append(reply('{"answer": "maybe"}'))
    assert await connect().choose([PROMPT], ["yes", "no"], Meter()) == [Pick("yes")]
    assert [request.options for request in provider.requests] == [["yes", "no"]] * 2


async def test_a_fenced_reply_without_abusive_is_accepted(provider, connect):
    provider.fault = reply('```json\n{"x": 1, "y": -2}\n```')
    assert await connect().score([POST], Meter()) == [Score(Position(1, -2), abusive=False)]


async def test_blank_writing_is_a_bad_reply(provider, connect):
    provider.rewrite = " "
    with pytest.raises(BadReplyError):
        await connect().write([PROMPT], Meter())


BAD_SCORES = [reply(f'{{"x": {x}, "y": 0}}') for x in ("11", "NaN", '"3"', "true", "null")]
BAD_REPLIES = [REFUSAL, CUT_OFF, BROKEN_JSON, reply(""), reply(SECRET), *BAD_SCORES]
TOO_LONG = f"This model's maximum context length is 8 tokens: {SECRET}"


@pytest.mark.parametrize(
    ("fault", "error", "advice", "requests"),
    [
        *[(fault, BadReplyError, "reply", 3) for fault in BAD_REPLIES],
        (http_error(429, SECRET), ProviderError, "rate limit", 3),
        (http_error(500, SECRET), ProviderError, "down", 3),
        (http_error(503, SECRET), ProviderError, "down", 3),
        (DISCONNECT, ProviderError, "reached", 3),
        (http_error(401, SECRET), ProviderError, "API key", 1),
        (http_error(400, "API key not valid"), ProviderError, "API key", 1),
        (http_error(400, "Your credit balance is too low"), ProviderError, "credit", 1),
        (http_error(404, SECRET), ProviderError, "POLQUAD_MODEL", 1),
        (http_error(422, SECRET), ProviderError, "JSON schema", 1),
        (http_error(400, TOO_LONG), BadReplyError, "too long", 1),
        (http_error(400, "Rejected by our content policy"), BadReplyError, "policy", 1),
    ],
)
async def test_faults_become_core_errors(provider, connect, caplog, fault, error, advice, requests):
    provider.fault, meter = fault, Meter()
    with caplog.at_level(logging.DEBUG), pytest.raises(error, match=advice) as raised:
        await connect().score([POST], meter)
    assert len(provider.requests) == meter.total.calls == requests
    assert "private words" not in "".join(traceback.format_exception(raised.value)) + caplog.text


async def test_a_cut_off_reply_gets_a_higher_cap(provider, connect):
    provider.faults += [CUT_OFF, BROKEN_JSON]
    await connect().write([PROMPT], Meter())
    assert [request.body["max_tokens"] for request in provider.requests] == [1024, 2048, 2048]


@pytest.mark.parametrize(
    ("name", "reasoning", "effort", "temperature"),
    [
        ("gpt-6-luna", Reasoning.OFF, "none", 0),
        ("gpt-5-mini", Reasoning.OFF, "minimal", None),
        ("gpt-4o-mini", Reasoning.OFF, None, 0),
        ("gpt-4o-mini", Reasoning.HIGH, None, 0),
        ("loopback", Reasoning.OFF, None, 0),
        ("loopback", Reasoning.LOW, "low", None),
        ("gpt-6-luna", Reasoning.PROVIDER, None, None),
    ],
)
async def test_a_model_reasons_as_little_as_it_can_or_as_it_is_told(
    provider, connect, name, reasoning, effort, temperature
):
    await connect(f"openai/{name}", reasoning=reasoning).score([POST], Meter())
    [request] = provider.requests
    assert request.body.get("reasoning_effort") == effort
    assert request.body.get("temperature") == temperature


async def test_an_effort_that_the_provider_refuses_is_not_asked_for_again(provider, connect):
    provider.faults.append(http_error(400, "Unsupported value for 'reasoning_effort'"))
    model = connect("openai/gpt-6-luna")
    for _ in range(2):
        await model.score([POST], Meter())
    assert [r.body["reasoning_effort"] for r in provider.requests] == ["none", "low", "low"]
    assert provider.requests[-1].body["max_completion_tokens"] > 8000


@pytest.mark.parametrize("name", ["openai/gpt-6.2-sol", "maker/unlisted"])
async def test_openrouter_may_insist_on_reasoning(provider, connect, monkeypatch, name):
    monkeypatch.setenv("OPENROUTER_API_KEY", "key")
    provider.thinking, model = "mandatory", connect(f"openrouter/{name}")
    for _ in range(2):
        await model.score([POST], Meter())
    assert [r.body["reasoning_effort"] for r in provider.requests] == ["none", "minimal", "minimal"]


@pytest.fixture
def ollama(provider, connect, monkeypatch):
    # litellm's look-up would go there, whatever server the call names.
    monkeypatch.setenv("OLLAMA_API_BASE", server := provider.url.removesuffix("/v1"))
    return partial(connect, api_base=server)


@pytest.mark.parametrize("prefix", ["ollama", "ollama_chat"])
async def test_ollama_does_not_think_and_is_asked_only_to_chat(provider, ollama, prefix):
    # The grammar may have closed the JSON, though the text was cut off.
    provider.faults.append(reply('{"text": "It was going to"}', "length"))
    assert await ollama(f"{prefix}/{prefix}:8b").write([PROMPT], Meter()) == [provider.rewrite]
    sent = [(r.path, r.body["think"], r.body["options"]["num_predict"]) for r in provider.requests]
    assert sent == [("/api/chat", False, 1024), ("/api/chat", False, 2048)]


@pytest.mark.parametrize(
    ("name", "reasoning", "thinking", "accepted"),
    [("gpt-oss:20b", Reasoning.OFF, None, "low"), ("plain", Reasoning.HIGH, "never", None)],
)
async def test_ollama_is_asked_as_its_model_allows(
    provider, ollama, name, reasoning, thinking, accepted
):
    provider.thinking = thinking
    await ollama(f"ollama/{name}", reasoning=reasoning).score([POST], Meter())
    assert provider.requests[-1].body.get("think") == accepted


async def test_junk_that_keeps_coming_is_not_asked_for_three_times(provider, connect):
    provider.fault, model = BROKEN_JSON, connect()
    for _ in range(5):
        with pytest.raises(BadReplyError):
            await model.score([POST], Meter())
    assert len(provider.requests) == 3 + 3 + 1 + 1 + 1


async def test_a_provider_without_schemas_is_asked_in_json_mode(provider, connect, monkeypatch):
    def answer(request):
        if request.body["response_format"] == {"type": "json_object"}:
            return reply('{"x": 3, "y": 4}')
        return http_error(400, "This response_format type is unavailable now")

    monkeypatch.setenv("DEEPSEEK_API_KEY", "key")
    provider.fault, model = answer, connect("deepseek/deepseek-flash")
    assert await model.score([POST] * 2, Meter()) == [Score(Position(3, 4))] * 2
    provider.requests.clear()
    await model.score([POST], Meter())
    [request] = provider.requests
    assert request.body["thinking"] == {"type": "disabled"}


async def test_a_hang_times_out_and_is_retried(provider, connect):
    provider.fault, meter = HANG, Meter()
    with pytest.raises(ProviderError, match="in time"):
        await connect(timeout_seconds=0.1, attempts=2).score([POST], meter)
    assert meter.total.calls == 2
    # The provider may have read, and billed, both.
    assert meter.total.input_tokens > 200 and meter.total.cost_usd is None


async def test_retry_after_is_obeyed(provider, connect, waits):
    provider.faults += [http_error(500), http_error(429, retry_after=7)]
    await connect().score([POST], Meter())
    assert 0 < waits[0] <= 1
    assert 7 <= waits[1] <= 8


@pytest.mark.parametrize("seconds", [3600, "inf"])
async def test_a_long_retry_after_binds_later_calls_too(provider, connect, seconds):
    provider.faults.append(http_error(429, retry_after=seconds))
    model = connect()
    for _ in range(2):
        with pytest.raises(ProviderError, match="rate limit") as raised:
            await model.score([POST], Meter())
        assert MAX_WAIT_SECONDS < raised.value.retry_after_seconds <= 24 * 3600
    assert len(provider.requests) == 1


async def test_a_reply_that_reports_no_usage_is_not_free(provider, connect):
    provider.fault = reply('{"x": 1, "y": 1}')
    del provider.fault.body["usage"]
    meter = Meter()
    await connect("openai/gpt-4o-mini").score([POST], meter)
    assert meter.total.input_tokens > 100
    assert meter.total.cost_usd == pytest.approx(meter.total.input_tokens * 0.15e-6)


@pytest.mark.parametrize("name", ["openai/gpt-4o-mini", "anthropic/claude-haiku-4-5"])
async def test_a_missing_key_fails_at_once(provider, connect, monkeypatch, waits, name):
    monkeypatch.setenv("OPENAI_BASE_URL", provider.url)
    monkeypatch.setenv("ANTHROPIC_API_BASE", provider.url)
    with pytest.raises(ProviderError, match="API key"):
        await connect(name, api_base=None).score([POST], Meter())
    assert waits == provider.requests == []


async def test_concurrency_is_bounded(provider, connect):
    provider.latency_seconds = 0.05
    await connect(concurrency=2).score([POST] * 6, Meter())
    assert len(provider.requests) == 6
    assert provider.peak <= 2


async def test_one_failure_cancels_the_rest_of_the_batch(provider, connect):
    provider.fault = lambda request: http_error(401) if request.post == "bad" else HANG
    with pytest.raises(ProviderError, match="API key"):
        await connect().score([POST, Post("bad"), POST], Meter())
    assert not [task for task in asyncio.all_tasks() if "HostedModel" in repr(task)]


async def test_closing_stops_work_and_spares_other_models(provider, connect):
    provider.faults.append(HANG)
    first, second = connect(), connect()
    work = asyncio.create_task(first.score([POST], Meter()))
    while not provider.requests:
        await asyncio.sleep(0.01)
    await first.close()
    with pytest.raises(asyncio.CancelledError):
        await work
    assert await second.write([PROMPT], Meter()) == [provider.rewrite]


@pytest.mark.parametrize("name", ["no-such-model", "nobody/model", "openai/", ""])
def test_a_name_that_cannot_be_routed_is_bad_input(provider, name):
    with pytest.raises(InputError, match="POLQUAD_MODEL"):
        HostedModel(name, api_base=provider.url)
    assert provider.requests == []


def test_closing_is_safe_after_another_event_loop_has_ended(provider):
    def connect():
        return HostedModel(provider.model, api_base=provider.url)

    asyncio.run(connect().score([POST], Meter()))
    gc.collect()
    asyncio.run(connect().close())
    assert len(provider.requests) == 1


SCRIPT = """
import asyncio, sys
from adapters.models.hosted import HostedModel
from core.models import Post
from core.usage import Meter

async def main():
    model = HostedModel("openai/loopback", api_base=sys.argv[1])
    await model.score([Post("hello")], Meter())
    await model.close()

asyncio.run(main())
"""


def test_a_process_prints_nothing_even_after_an_error(provider):
    provider.faults.append(http_error(500, retry_after=0))
    process = subprocess.run(
        [sys.executable, "-c", SCRIPT, provider.url],
        cwd=ROOT,
        env=os.environ | {"LITELLM_LOG": "DEBUG"},
        capture_output=True,
        text=True,
    )
    assert (process.returncode, process.stdout, process.stderr) == (0, "", "")
