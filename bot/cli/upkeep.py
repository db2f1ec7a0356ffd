"""`polquad retry`, `backup`, `migrate-to` and `erase`, which look after the stored data."""

import signal
from pathlib import Path
from typing import Annotated

import typer

from bot.cli import options
from bot.terminal import one_line, write
from bot.wording import counted
from core.errors import InputError


async def retry(
    as_json: options.Json = False, model: options.Model = None, home: options.Home = None
) -> None:
    """Rerun the scores and rewrites that failed. The bot may be running or not."""
    from bot.app.retry import retry_all

    if not await retry_all(options.load_settings(model=model, home=home), as_json=as_json):
        raise typer.Exit(1)


def backup(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="The SQLite file to write.")],
    force: Annotated[bool, typer.Option("--force", help="Replace FILE if it exists.")] = False,
    home: options.Home = None,
) -> None:
    """Copy the database to a file. The bot may be running."""
    from bot.database import database_url
    from storage.admin.backup import back_up

    settings = options.load_settings(home=home)
    # So that the unfinished copy is removed, as it is after Ctrl-C.
    usual = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        back_up(settings.home, database_url(settings), file, replace=force)
    finally:
        signal.signal(signal.SIGTERM, usual)
    write(f"Backed up to {file} ({file.stat().st_size / 1e6:,.1f} MB).")
    if settings.encryption_key:
        write("Restoring it needs the same POLQUAD_ENCRYPTION_KEY, which is not in the file.")


def migrate_to(
    url: Annotated[
        str | None,
        typer.Argument(
            metavar="[URL]", help="An empty PostgreSQL database (default POLQUAD_DATABASE_URL)."
        ),
    ] = None,
    source: Annotated[
        Path | None,
        typer.Option("--from", metavar="FILE", help="Restore this backup instead."),
    ] = None,
    home: options.Home = None,
) -> None:
    """Copy the SQLite database to PostgreSQL. Stop the bot first."""
    from bot.database import database_url
    from storage.admin.copying import move_to_postgres
    from storage.db.database import FILENAME

    settings = options.load_settings(home=home)
    target = url or database_url(settings)
    if target is None:
        raise InputError("Give the URL of a PostgreSQL database, or set POLQUAD_DATABASE_URL.")
    path = source or settings.home / FILENAME
    rows = move_to_postgres(path, target)
    write(
        f"Copied and checked {sum(rows.values()):,} rows in {len(rows)} tables, "
        f"with {rows['cases']:,} in cases.",
        "Start the bot with POLQUAD_DATABASE_URL set to that database.",
        f"{path} is unchanged. Nothing in it expires any more, so delete it once the bot works.",
    )


async def erase(
    community: Annotated[
        str | None,
        typer.Argument(
            metavar="[COMMUNITY]", help="Such as discord:1234. Leave it out to list them."
        ),
    ] = None,
    member: Annotated[
        str | None, typer.Option(metavar="ID", help="Erase only this member's data.")
    ] = None,
    yes: Annotated[bool, typer.Option("--yes", help="Confirm. It cannot be undone.")] = False,
    home: options.Home = None,
) -> None:
    """Erase a community's data, or one member's."""
    from bot.database import open_existing_database
    from storage import communities
    from storage.columns import storable
    from storage.privacy import erase_community, erase_member, scrub

    if member is not None and not member.strip():
        raise InputError("--member needs the member's id.")
    async with open_existing_database(options.load_settings(home=home)) as database:
        rows = await database.read(communities.known)
        known = {f"{row.platform}:{row.community_id}": row.community for row in rows}
        if community is None and member is None and not yes:
            write(*map(one_line, known or ["No community is stored."]))
            return
        if community not in known:
            raise InputError("Name a stored community. `polquad erase` alone lists them.")
        if not yes:
            scope = f"member {member}'s data in" if member else "everything stored for"
            raise InputError(f"This would erase {scope} {community}, for good. Add --yes to do it.")
        if member:
            erased = await database.write(erase_member, known[community], storable(member.strip()))
            outcome = f"Erased {counted(erased, 'text')} of member {member} in {community}."
        else:
            await database.write(erase_community, known[community])
            outcome = f"Erased {community}."
        await scrub(database)
        write(one_line(outcome))
