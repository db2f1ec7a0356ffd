"""From settings to an open database."""

import logging
from collections.abc import AsyncIterator
from contextlib import AbstractContextManager, ExitStack, asynccontextmanager, closing
from pathlib import Path
from tempfile import TemporaryDirectory

from pydantic import SecretStr

from bot.settings import Settings
from core.errors import InputError
from storage.admin import Inspection, inspected
from storage.db.database import FILENAME, Database
from storage.db.encryption import Keys
from storage.db.outage import DamagedError
from storage.privacy.expiry import expire

log = logging.getLogger(__name__)


@asynccontextmanager
async def open_database(settings: Settings) -> AsyncIterator[Database]:
    url, keys = database_url(settings), _keys(settings)
    opened = Database.open(settings.home, url=url, threshold=settings.threshold, keys=keys)
    with closing(opened) as database:
        try:
            await expire(database)
        except DamagedError as error:
            log.error("%s What has expired may not all be removed.", error)
        yield database


@asynccontextmanager
async def open_existing_database(settings: Settings) -> AsyncIterator[Database]:
    """For a command that works on what is stored, and must not make a mistyped home real."""
    with ExitStack() as stack:
        if not (settings.database_url or (settings.home / FILENAME).exists()):
            if not settings.home.exists():
                raise InputError(
                    f"There is no data folder at {settings.home}. Check --home and POLQUAD_HOME, "
                    "or first run `polquad scan` or `polquad run`."
                )
            log.warning("There is no database in %s. Check --home and POLQUAD_HOME.", settings.home)
            nowhere = Path(stack.enter_context(TemporaryDirectory()))
            settings = settings.model_copy(update={"home": nowhere})
        async with open_database(settings) as database:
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
