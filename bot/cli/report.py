"""`polquad report`."""

import asyncio
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from bot.cli import options
from bot.cli.output import one_line, remark, write, write_json
from core.errors import InputError

if TYPE_CHECKING:
    from bot.report.figures import Report


def report(
    out: Annotated[Path, typer.Option(metavar="FILE.html", help="Where to write the page.")],
    everything: Annotated[
        bool, typer.Option("--all", help="Cover everything stored, not the last full week.")
    ] = False,
    community: Annotated[
        str | None,
        typer.Option(metavar="ID", help="Only this server, workspace or scanned file."),
    ] = None,
    as_json: options.Json = False,
    home: options.Home = None,
) -> None:
    """Write the bias report as one HTML page."""
    # Also keeps a slip of the hand from overwriting an export or the database.
    if out.suffix.lower() not in (".html", ".htm"):
        raise InputError("The report is a web page, so give --out a name that ends in .html.")

    from bot.databases import open_database
    from bot.report import wording
    from bot.report.export import stored_reports
    from bot.report.page import render_page
    from bot.report.period import Span
    from bot.settings import load_settings

    span = Span.EVERYTHING if everything else Span.WEEK

    async def build() -> "list[Report]":
        async with open_database(load_settings(home=home)) as database:
            return await stored_reports(database, span, community)

    reports = asyncio.run(build())
    try:
        out.write_text(render_page(reports, span), encoding="utf-8")
    except OSError as error:
        raise InputError(f"Cannot write {out}: {error.strerror}.") from None

    if as_json:
        write_json({"out": str(out), "communities": [_record(each) for each in reports]})
    else:
        for each in reports:
            name = wording.community_name(each.community, reports)
            write(one_line(f"{name}, {wording.dates(each)}: {wording.headline(each)}"))
        write(one_line(f"Wrote {out}."))
    if not reports:
        remark("Nothing is stored yet.")
    elif not everything and not all(each.messages.seen for each in reports):
        remark("This covers the last full week. Add --all for everything stored.")


def _record(figures: "Report") -> dict[str, object]:
    messages, reviews = figures.messages, figures.reviews
    return {
        "platform": figures.community.platform,
        "community": figures.community.id,
        "first_day": figures.days[0].isoformat() if figures.days else None,
        "last_day": figures.days[1].isoformat() if figures.days else None,
        **{name: getattr(messages, name) for name in ("seen", "scored", "flagged", "failed")},
        **{
            name: getattr(reviews, name)
            for name in ("cases", "confirmed", "dismissed", "lapsed", "open", "appeals", "misses")
        },
    }
