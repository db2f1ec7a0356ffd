"""The peak resident memory of `polquad run`, from its start to a rewrite on a loopback Slack."""

import argparse
import asyncio
import os
import sys
from tempfile import TemporaryDirectory
from typing import Any

from benchmarks.common import peak_bytes
from benchmarks.loopback import POST, scripted_provider, support
from bot import wording
from bot.features.review import wording as review_wording
from bot.features.settings.wording import SETUP_SAVED

_TIMEOUT_SECONDS = 1800
_ENGINE_SETTINGS = ("POLQUAD_MODEL_FILE", "POLQUAD_THREADS")


async def measure(model: str) -> None:
    ours = ("POLQUAD_", "DISCORD_", "SLACK_", "OPENAI_")
    environment = {
        name: value
        for name, value in os.environ.items()
        if name in _ENGINE_SETTINGS or not name.startswith(ours)
    }
    # An empty working folder has no `.env` with real tokens in it.
    with scripted_provider() as provider, TemporaryDirectory() as folder:
        async with support("slack_server", "SlackServer")() as slack:
            environment |= slack.env | {"POLQUAD_HOME": folder}
            environment |= provider.env if model == "hosted" else {"POLQUAD_MODEL": "local"}
            bot = await asyncio.create_subprocess_exec(
                sys.executable, "-m", "bot.cli", "run", env=environment, cwd=folder
            )
            talk = asyncio.create_task(_get_a_rewrite(slack))
            ended = asyncio.create_task(bot.wait())
            try:
                await asyncio.wait([talk, ended], return_when=asyncio.FIRST_COMPLETED)
                if ended.done():
                    raise SystemExit("The bot stopped by itself.")
                card, peak = talk.result(), peak_bytes(bot.pid)
            finally:
                talk.cancel()
                if bot.returncode is None:
                    bot.terminate()
                await ended
    outcome = "a rewrite" if wording.REWRITE in card else "a card WITHOUT a rewrite"
    print(f"{model}: peak resident {peak / 1e6:,.0f} MB, through to {outcome}")


async def _get_a_rewrite(slack: Any) -> str:
    admin = slack.add_member("admin", admin=True)
    general, review = slack.add_channel("general"), slack.add_channel("review", private=True)
    await slack.wait_until_connected(timeout=_TIMEOUT_SECONDS)
    await slack.command(admin, general, "/polquad setup")
    await slack.submit(await slack.wait_for_form(admin), review=review, watched=[general])
    await slack.wait_for_reply(admin, SETUP_SAVED)
    await slack.post(admin, general, POST)
    card = await slack.wait_for_message(review, POST, timeout=_TIMEOUT_SECONDS)
    await slack.wait_for(lambda: review_wording.REWRITE_WAITING not in card.text, _TIMEOUT_SECONDS)
    return str(card.text)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", choices=("hosted", "embedded"))
    asyncio.run(measure(parser.parse_args().model))
