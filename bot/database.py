"""From settings to an open database."""

from collections.abc import AsyncIterator
from contextlib import AbstractContextManager, asynccontextmanager, closing

from pydantic import SecretStr

from bot.settings import Settings
from storage.admin import Inspection, inspected
from storage.db.database import Database
from storage.db.encryption import Keys
from storage.privacy.expiry import expire


@asynccontextmanager
async def open_database(settings: Settings) -> AsyncIterator[Database]:
    url, keys = database_url(settings), _keys(settings)
    opened = Database.open(settings.home, url=url, threshold=settings.threshold, keys=keys)
    with closing(opened) as database:
        await expire(database)
        yield database


def inspect_database(settings: Settings) -> AbstractContextManager[Inspection]:
    """Changes nothing. Raises the `InputError` that opening it would."""
    return inspected(settings.home, database_url(settings), _keys(settings), settings.threshold)


def database_url(settings: Settings) -> str | None:
    return _revealed(settings.database_url)


def _keys(settings: Settings) -> Keys:
    return Keys(_revealed(settings.encryption_key), _revealed(settings.previous_encryption_key))


def _revealed(secret: SecretStr | None) -> str | None:
    return secret.get_secret_value() if secret else None
