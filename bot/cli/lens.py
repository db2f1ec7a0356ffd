"""`polquad lens`."""

import asyncio
import sys
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from bot.cli import options
from bot.features.lens import wording
from bot.terminal import remark, spinner, write, write_json
from core.errors import InputError, PolquadError
from core.lens.framing_map import FramingMap
from core.usage import Meter

if TYPE_CHECKING:
    from bot.settings import Settings
    from core.lens.article import Article


def lens(
    file: Annotated[
        str, typer.Argument(metavar="FILE", help="A text or HTML file, or - for standard input.")
    ],
    out: Annotated[
        Path | None, typer.Option(metavar="FILE.html", help="Also write the map as a page.")
    ] = None,
    as_json: options.Json = False,
    model: options.Model = None,
    home: options.Home = None,
) -> None:
    """Map an article's facts, framings, omissions and techniques."""
    from bot.features.lens.page import map_as_text, render_map

    settings = options.load_settings(model=model, home=home)
    article = _read(file)
    if out:
        _check_destination(out, Path(file))
    meter = Meter()
    framing_map = asyncio.run(_map(settings, article, meter))
    try:
        # The page first, since a reader of the output may close the pipe.
        if out:
            options.write_page(out, render_map(article, framing_map))
    finally:
        if as_json:
            write_json({**map_record(framing_map), "usage": asdict(meter.total)})
        else:
            write(map_as_text(framing_map))
    if out:
        remark(f"Wrote {out}.")
    if framing_map.findings.incomplete_parts:
        raise PolquadError("The map is incomplete: the model gave some unusable answers.")


def map_record(framing_map: FramingMap) -> dict[str, object]:
    record = asdict(framing_map)
    findings = record.pop("findings")
    framings = {each.pop("side"): each for each in findings["framings"]}
    return {**findings, "framings": framings, **record, "caveat": wording.CAVEAT}


def _read(file: str) -> "Article":
    from adapters.exports.articles import MAX_FILE_BYTES, read_article

    if file.lower().startswith(("http://", "https://")):
        raise InputError("polquad fetches no URL. Save the page, and give the file.")
    if file == "-":
        return read_article(sys.stdin.buffer.read(MAX_FILE_BYTES + 1) if sys.stdin else b"")
    try:
        with Path(file).open("rb") as stream:
            return read_article(stream.read(MAX_FILE_BYTES + 1), file)
    except OSError as error:
        raise InputError(f"Cannot read {file}: {error.strerror}.") from None


def _check_destination(out: Path, source: Path) -> None:
    """Found out now, rather than after minutes of reading."""
    options.check_page_name(out, "map")
    if out.is_dir() or not out.parent.is_dir():
        raise InputError(f"Cannot write {out}: it is a folder, or its folder does not exist.")
    if out.exists() and source.exists() and out.samefile(source):
        raise InputError("--out would overwrite the article. Give it another name.")


async def _map(settings: "Settings", article: "Article", meter: Meter) -> FramingMap:
    from bot.runtime import open_runtime

    async with open_runtime(settings) as runtime:
        await runtime.prepare()
        reader = runtime.models.main.lens()
        with spinner() as display:
            task = display.add_task("")
            parts = []
            for number, part in enumerate(article.parts, 1):
                display.update(task, description=f"Reading part {number} of {len(article.parts)}")
                parts.append(await reader.read_part(article, part, meter))
            display.update(task, description="Summarising")
            return await reader.conclude(article, parts, meter)
