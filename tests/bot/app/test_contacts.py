"""Whom the real `polquad run` process contacts, and what it shows its monitors meanwhile."""

import asyncio
import json
import os
import signal
import socket
import subprocess
import sys
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from huggingface_hub.constants import HF_HUB_CACHE

from adapters.models.encoder import SentenceEncoder
from tests.bot.app.endpoints import get, samples
from tests.processes.test_run import flag_on_discord, flag_on_slack, polquad_run
from tests.support.provider import http_error
from tests.support.samples import REWRITE, eventually

TIMEOUT = 180
# For a name like this, litellm has no price and would choose a tokenizer from the hub.
UNPRICED, PRICED = "openai/meta-llama/llama-3-8b", "gpt-4o-mini"


def recording(log, allowed):
    return {
        "PYTHONPATH": str(Path(__file__).with_name("recorder")),
        "RECORDER_LOG": str(log),
        "RECORDER_ALLOWS": " ".join(allowed),
    }


def test_the_recorder_sees_and_blocks_a_contact_that_a_library_would_hush_up(tmp_path):
    script = """if True:
        import contextlib, socket, sys, urllib.request
        with contextlib.suppress(OSError):
            urllib.request.build_opener(urllib.request.ProxyHandler({})).open(
                f"http://localhost:{sys.argv[1]}", timeout=5
            )
        socket.socket().connect_ex(("127.0.0.1", int(sys.argv[1])))
    """
    with socket.create_server(("127.0.0.1", 0)) as stranger:
        port = stranger.getsockname()[1]
        environment = os.environ | recording(tmp_path / "contacts", [])
        subprocess.run([sys.executable, "-c", script, str(port)], env=environment, check=False)
        stranger.setblocking(False)
        with pytest.raises(BlockingIOError):
            stranger.accept()
    assert (tmp_path / "contacts").read_text().split() == [f"localhost:{port}", f"127.0.0.1:{port}"]


@pytest.mark.faults
async def test_only_the_platforms_and_the_provider_are_contacted(
    servers, llm, tmp_path, port, environment
):
    discord, slack = servers
    SentenceEncoder().embed(["Downloaded, as after a first start."])
    # What this process has switched off by its imports, the child must switch off for itself.
    for name in list(environment):
        if name == "CI" or any(w in name.upper() for w in ("TELEMETRY", "LITELLM", "OFFLINE")):
            del environment[name]
    settings = discord.environment | slack.env | llm.env
    allowed = {urlsplit(value).netloc for value in settings.values() if "://" in value}
    user = tmp_path / "user"
    settings |= recording(tmp_path / "contacts", allowed) | {
        "HOME": str(user),
        "XDG_CACHE_HOME": str(user / "cache"),
        "HF_HUB_CACHE": HF_HUB_CACHE,
        "NO_PROXY": "127.0.0.1",
        "POLQUAD_MODEL": UNPRICED,
        "POLQUAD_FALLBACK_MODEL": PRICED,
        "POLQUAD_FALLBACK_API_BASE": llm.url,
        "POLQUAD_DAILY_DOLLARS": "100",
        "POLQUAD_LOG_FORMAT": "json",
        "POLQUAD_MONITOR_PORT": str(port),
    }

    async with polquad_run(settings, tmp_path / "log") as process:
        card = await flag_on_discord(discord, TIMEOUT)
        await eventually(lambda: REWRITE in card.text, TIMEOUT)
        llm.fault = lambda request: None if request.body["model"] == PRICED else http_error(401)
        card = await flag_on_slack(slack, TIMEOUT)
        await eventually(lambda: REWRITE in card.text, TIMEOUT)
        await slack.command(slack.admin, slack.general, "/polquad report all")
        await slack.wait_for_reply(slack.admin, "was flagged", timeout=TIMEOUT)
        health, metrics = await get(port, "health"), await samples(port)
        process.send_signal(signal.SIGTERM)
        assert await asyncio.wait_for(process.wait(), TIMEOUT) == 0

    assert set((tmp_path / "contacts").read_text().split()) == allowed
    # ONNX Runtime's telemetry is native code, which the recorder cannot see. It leaves this trace.
    assert not list(user.rglob("deviceid"))

    assert (health.status, json.loads(health.text)["status"]) == (200, "degraded")
    assert metrics["polquad_messages", "flagged"] == metrics["polquad_open_cases",] == 2
    assert metrics["polquad_connected", "discord"] == metrics["polquad_connected", "slack"] == 1
    assert metrics["polquad_model", "fallback"] == 1
    assert metrics["polquad_today_tokens",] > 0
    assert all(word.replace("_", "").isalpha() for key in metrics for word in key)
    logged = [json.loads(line) for line in (tmp_path / "log").read_text().splitlines()]
    assert any(entry["message"].startswith("Serving Discord and Slack") for entry in logged)
