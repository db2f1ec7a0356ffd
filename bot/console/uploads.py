"""Scans the files that are dropped on Try it, each as a community of its own."""

import asyncio
import hashlib
import shutil
from contextlib import aclosing, suppress
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory

from aiohttp import web

from adapters.exports import ColumnError, Export, read_export
from bot.console.visit import Visit
from bot.logs import describe
from bot.scanning.scan import Scan
from bot.scanning.trial import Trial
from core.chat.message import Community
from core.errors import InputError
from storage.privacy import erase_community
from storage.tables import Outcome

# How long a file is kept while nobody says which column holds its text.
_PATIENCE_SECONDS = 600


@dataclass
class Upload:
    name: str
    folder: TemporaryDirectory[str] = field(default_factory=TemporaryDirectory)
    is_running: bool = True
    # While there are any, it waits for `column`.
    columns: list[str] = field(default_factory=list)
    column: asyncio.Future[str] = field(default_factory=asyncio.Future)
    total: int = 0
    done: int = 0
    flagged: int = 0
    failed: int = 0
    failure: str | None = None
    trial: Trial = field(default_factory=Trial)
    # Where its cases are. A moderator's scan keeps none.
    community: Community | None = None

    @property
    def path(self) -> Path:
        return Path(self.folder.name) / self.name

    def choose(self, column: str) -> None:
        self.column.set_result(column)
        self.columns, self.is_running = [], True


async def receive(sent: web.FileField) -> Upload:
    """Copies it, since what was sent goes with the request."""
    given = PurePosixPath(sent.filename.replace("\\", "/")).name
    name = "".join(c if c.isalnum() or c in " .-_" else "_" for c in given)[-60:].strip(". ")
    upload = Upload(name or "export")

    def save() -> None:
        with upload.path.open("wb") as saved:
            shutil.copyfileobj(sent.file, saved)

    await asyncio.to_thread(save)
    return upload


async def scan(visit: Visit, upload: Upload, turn: asyncio.Lock) -> None:
    """Files that were dropped together take turns."""
    try:
        with upload.folder:
            export = await _opened(upload)
            async with turn:
                await _scan(visit, upload, export)
    except Exception as error:
        upload.failure = describe(error).replace(f"{upload.folder.name}/", "")
    finally:
        upload.columns, upload.is_running = [], False


async def _opened(upload: Upload) -> Export:
    try:
        return await asyncio.to_thread(read_export, upload.path)
    except ColumnError as error:
        upload.columns, upload.is_running = list(error.names), False
    if upload.columns:
        with suppress(TimeoutError, ColumnError):
            column = await asyncio.wait_for(upload.column, _PATIENCE_SECONDS)
            return await asyncio.to_thread(read_export, upload.path, column=column)
    raise InputError("No column of text was chosen. Drop the file again.")


async def _scan(visit: Visit, upload: Upload, export: Export) -> None:
    runtime, is_kept = visit.site.runtime, visit.moderator.member is None
    upload.total = await asyncio.to_thread(lambda: sum(1 for _ in export))
    # A moderator's is erased, so it goes by its folder, which no other scan has.
    name = await asyncio.to_thread(_name_by_content, export) if is_kept else export.name
    scanning = Scan(runtime, name, rewrite=False, home=visit.community)
    try:
        async with aclosing(scanning.lines(export)) as lines:
            async for line in lines:
                upload.trial.add(line)
                upload.done += 1
                upload.flagged += line.outcome is Outcome.FLAGGED
                upload.failed += line.outcome is Outcome.FAILED
                upload.failure = line.outage
    finally:
        if not is_kept:
            await runtime.database.write(erase_community, scanning.community)
    upload.community = scanning.community if is_kept else None


def _name_by_content(export: Export) -> str:
    """So that the same file, dropped again, resumes its scan."""
    with export.path.open("rb") as file:
        digest = hashlib.file_digest(file, "sha256")
    digest.update(ascii(export.column).encode())
    return f"{export.path.name}-{digest.hexdigest()[:12]}"
