"""From settings to an open database."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, closing

from bot.settings import Settings
from storage.database import Database
from storage.encryption import Keys
from storage.expiry import expire


@asynccontextmanager
async def open_database(settings: Settings) -> AsyncIterator[Database]:
    secrets = (settings.encryption_key, settings.previous_encryption_key)
    keys = Keys(*(secret.get_secret_value() if secret else None for secret in secrets))
    with closing(Database.open(settings.home, threshold=settings.threshold, keys=keys)) as database:
        await expire(database)
        yield database
