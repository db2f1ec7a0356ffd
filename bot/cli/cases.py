"""`polquad cases` and `report`, which read what is stored."""

from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from bot.cli import options
from bot.terminal import one_line, remark, write, write_json
from core.errors import InputError
from core.scoring import reasons

if TYPE_CHECKING:
    from bot.features.report.figures import Report

_case_ids = partial(typer.Option, metavar="ID", min=1, max=2**63 - 1)

Csv = Annotated[
    bool, typer.Option("--csv", help="Write CSV that is safe to open in a spreadsheet.")
]
Statuses = Annotated[
    list[str] | None,
    typer.Option(
        metavar="NAME", help="open, confirmed, dismissed, lapsed, recorded or closed. Repeatable."
    ),
]
Origin = Annotated[
    str | None, typer.Option(metavar="NAME", help="flag, report (by a member), phrase or unscored.")
]
Platform = Annotated[str | None, typer.Option(metavar="NAME", help="discord, slack or file.")]
Community = Annotated[
    str | None, typer.Option(metavar="ID", help="One server, workspace or scanned file.")
]
Channel = Annotated[str | None, typer.Option(metavar="ID", help="One channel and its threads.")]
Since = Annotated[
    datetime | None,
    typer.Option(formats=["%Y-%m-%d"], metavar="YYYY-MM-DD", help="Opened on or after (UTC)."),
]
MinMagnitude = Annotated[float | None, typer.Option(metavar="N", min=0, help="At least this.")]
Appealed = Annotated[bool, typer.Option("--appealed", help="Only cases with an appeal.")]
Confirm = Annotated[list[int] | None, _case_ids(help="Confirm a case.")]
Dismiss = Annotated[list[int] | None, _case_ids(help="Dismiss a case.")]
Reason = Annotated[
    str | None,
    typer.Option(metavar="NAME", help="For --dismiss: not-political, civil, quotation or other."),
]
Reopen = Annotated[list[int] | None, _case_ids(help="Reopen a case.")]


async def cases(
    *,
    as_json: options.Json = False,
    as_csv: Csv = False,
    status: Statuses = None,
    origin: Origin = None,
    platform: Platform = None,
    community: Community = None,
    channel: Channel = None,
    since: Since = None,
    min_magnitude: MinMagnitude = None,
    appealed: Appealed = False,
    confirm: Confirm = None,
    dismiss: Dismiss = None,
    reason: Reason = None,
    reopen: Reopen = None,
    home: options.Home = None,
) -> None:
    """List, filter, decide and export the stored cases."""
    if as_json and as_csv:
        raise InputError("Choose --json or --csv, not both.")

    from bot.cli import case_listing
    from bot.cli.case_listing import Decisions, Scope, named
    from storage import tables
    from storage.cases import ANY_CASE, CaseFilter
    from storage.columns import storable

    scope = Scope(platform, community)
    matching = CaseFilter(
        tuple(named(tables.ReviewStatus, name, "--status") for name in status or ()),
        named(tables.Origin, origin, "--origin") if origin else None,
        storable(channel) if channel else None,
        since.replace(tzinfo=UTC) if since else None,
        min_magnitude,
        appealed,
    )
    why = named(tables.DismissReason, reason, "--reason") if reason else None
    decisions = Decisions(confirm or (), dismiss or (), why, reopen or ())
    if decisions and matching != ANY_CASE:
        raise InputError("Cases are decided by id. Leave out the filters.")

    settings = options.load_settings(home=home)
    found = (
        case_listing.decided(settings, scope, decisions)
        if decisions
        else case_listing.stored(settings, scope, matching)
    )
    listing = case_listing.as_json if as_json else case_listing.as_text
    await (case_listing.as_csv if as_csv else listing)(found)


async def report(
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
    from bot.database import open_existing_database
    from bot.features.report import wording
    from bot.features.report.figures import Timespan
    from bot.features.report.gather import stored_reports
    from bot.features.report.page import render_page

    options.check_page_name(out, "report")
    span = Timespan.EVERYTHING if everything else Timespan.WEEK
    async with open_existing_database(options.load_settings(home=home)) as database:
        reports = await stored_reports(database, span, community)
    options.write_page(out, render_page(reports, span))

    if as_json:
        write_json({"out": str(out), "communities": [_report_record(each) for each in reports]})
    else:
        for each in reports:
            name = wording.community_name(each.community, reports)
            write(one_line(f"{name}, {wording.dates(each)}: {wording.headline(each)}"))
        write(one_line(f"Wrote {out}."))
    if not reports:
        remark("Nothing is stored yet.")
    elif not everything and not all(each.messages.seen for each in reports):
        remark("This covers the last full week. Add --all for everything stored.")


def _report_record(figures: "Report") -> dict[str, object]:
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
        "reasons": {reason: figures.conduct.reasons[reason] for reason in reasons.Reason},
        "abusive": figures.conduct.reasons[reasons.Reason.ABUSE],
        "threats": figures.conduct.reasons[reasons.Reason.THREAT],
        "incidents": figures.conduct.incidents,
        "actions": figures.conduct.actions.total(),
    }
