"""`polquad cases`."""

import asyncio
from datetime import UTC, datetime
from typing import Annotated

import typer

from bot.cli import options
from core.errors import InputError

_MAX_ID = 2**63 - 1

Csv = Annotated[
    bool, typer.Option("--csv", help="Write CSV that is safe to open in a spreadsheet.")
]
Statuses = Annotated[
    list[str] | None,
    typer.Option(
        metavar="NAME", help="open, confirmed, dismissed, lapsed, recorded or closed. Repeatable."
    ),
]
Origin = Annotated[str | None, typer.Option(metavar="NAME", help="flag, or report (by a member).")]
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
Confirm = Annotated[
    list[int] | None, typer.Option(metavar="ID", min=1, max=_MAX_ID, help="Confirm a case.")
]
Dismiss = Annotated[
    list[int] | None, typer.Option(metavar="ID", min=1, max=_MAX_ID, help="Dismiss a case.")
]
Reason = Annotated[
    str | None,
    typer.Option(metavar="NAME", help="For --dismiss: not-political, civil, quotation or other."),
]
Reopen = Annotated[
    list[int] | None, typer.Option(metavar="ID", min=1, max=_MAX_ID, help="Reopen a case.")
]


def cases(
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

    from bot.cli import case_listing, case_selection
    from bot.cli.case_selection import Decisions, Scope, named
    from bot.settings import load_settings
    from storage import tables
    from storage.case_filter import ANY_CASE, CaseFilter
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

    settings = load_settings(home=home)
    found = (
        case_selection.decided(settings, scope, decisions)
        if decisions
        else case_selection.stored(settings, scope, matching)
    )
    listing = case_listing.as_json if as_json else case_listing.as_text
    asyncio.run((case_listing.as_csv if as_csv else listing)(found))
