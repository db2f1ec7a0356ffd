"""`polquad run`."""

import asyncio
import logging

from bot.cli import options
from bot.logs import configure_logging


def run(
    threshold: options.Threshold = None, model: options.Model = None, home: options.Home = None
) -> None:
    """Serve Discord, Slack or both, until stopped."""

    from bot.serving import serve
    from bot.settings import load_settings

    settings = load_settings(threshold=threshold, model=model, home=home)
    configure_logging(logging.INFO, as_json=settings.log_format == "json")
    asyncio.run(serve(settings))
