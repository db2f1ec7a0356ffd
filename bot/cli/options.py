"""Arguments and flags that several commands share. A flag left out defers to the settings."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from core.errors import InputError
from core.files import write_whole

if TYPE_CHECKING:
    from bot.settings import Settings

Json = Annotated[bool, typer.Option("--json", help="Write only JSON to standard output.")]
Home = Annotated[Path | None, typer.Option(metavar="FOLDER", help="The data folder.")]
Model = Annotated[str | None, typer.Option(metavar="NAME", help="local, or a litellm model name.")]
Threshold = Annotated[
    float | None, typer.Option(metavar="N", help="Flag posts above this magnitude (default 7).")
]


def load_settings(**flags: object) -> "Settings":
    from bot import settings_loading

    return settings_loading.load_settings(**flags)


def check_page_name(out: Path, subject: str) -> None:
    """Also keeps a slip of the hand from overwriting an export or the database."""
    if out.suffix.lower() not in (".html", ".htm"):
        raise InputError(f"The {subject} is a web page, so give --out a name that ends in .html.")


def write_page(out: Path, page: str) -> None:
    try:
        write_whole(out, page)
    except OSError as error:
        raise InputError(f"Cannot write {out}: {error.strerror}.") from None
