"""`polquad worker`."""

import asyncio
import logging

from bot.cli import options
from bot.logs import configure_logging
from core.errors import InputError


def worker(
    threshold: options.Threshold = None, model: options.Model = None, home: options.Home = None
) -> None:
    """Take jobs from a bot on PostgreSQL, until stopped."""
    from bot.settings import load_settings

    settings = load_settings(threshold=threshold, model=model, home=home)
    if settings.database_url is None:
        raise InputError(
            "A worker needs PostgreSQL: set POLQUAD_DATABASE_URL, as for `polquad run`. "
            "On SQLite, `polquad run` does all the work, and `polquad migrate-to` moves its data."
        )

    from bot.serving import work

    configure_logging(logging.INFO, as_json=settings.log_format == "json")
    asyncio.run(work(settings))
