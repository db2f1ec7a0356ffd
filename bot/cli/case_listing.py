"""What `polquad cases` prints."""

import csv
import io
from collections.abc import AsyncIterable, Iterable

from bot import wording
from bot.cli.case_selection import Listed
from bot.cli.case_text import case_rewrite_lines
from bot.cli.output import labelled, one_line, remark, spreadsheet_cell, write, write_json
from bot.cli.records import Record, rewrite_record, score_record, usage_record
from storage.tables import Case, Origin, PostState

CSV_COLUMNS = (
    *("id", "status", "text", "magnitude", "rewrite", "x", "y", "label", "abusive"),
    *("rewrite_state", "post_state", "platform", "community", "channel", "sent_at", "link"),
    *("origin", "opened_at", "decided_at", "dismiss_reason", "suggestion_state", "appeal_state"),
    "threat",
)


async def as_json(found: AsyncIterable[Listed]) -> None:
    async for case, hide_position in found:
        write_json(_record(case, hide_position))


async def as_csv(found: AsyncIterable[Listed]) -> None:
    write(_csv_line(CSV_COLUMNS))
    async for case, hide_position in found:
        record = _record(case, hide_position)
        write(_csv_line(record[column] for column in CSV_COLUMNS))


async def as_text(found: AsyncIterable[Listed]) -> None:
    is_empty = True
    async for case, hide_position in found:
        is_empty = False
        reading = wording.reading(case.score, hide_position=hide_position)
        write(
            one_line(f"Case {case.id} ({_standing(case)}), {case.platform} {case.community_id}"),
            labelled("Post", case.text or "Expired or erased."),
            labelled("Score", reading if case.is_scored else "Not scored."),
            *case_rewrite_lines(case, hide_position=hide_position),
            "",
        )
    if is_empty:
        remark("There are no cases.")


def _standing(case: Case) -> str:
    notes = (
        (case.status, True),
        (f"{case.dismiss_reason}".replace("_", " "), case.dismiss_reason),
        (f"post {case.post_state}", case.post_state is not PostState.FLAGGED),
        ("sent in by a member", case.origin is Origin.REPORT),
        (f"appeal {case.appeal_state}", case.appeal_state),
    )
    return ", ".join(note for note, applies in notes if applies)


def _record(case: Case, hide_position: bool) -> Record:
    """Leaves the author out: a list of them would be a count of flags for each member."""
    return {
        "id": case.id,
        "status": case.status,
        "text": case.text,
        **score_record(case.score if case.is_scored else None, hide_position=hide_position),
        **rewrite_record(case.result, hide_position=hide_position),
        "rewrite_state": case.rewrite_state,
        "post_state": case.post_state,
        "origin": case.origin,
        "opened_at": case.opened_at.isoformat(),
        "decided_at": case.decided_at.isoformat() if case.decided_at else None,
        "dismiss_reason": case.dismiss_reason,
        "suggestion_state": case.suggestion_state,
        "appeal_state": case.appeal_state,
        "platform": case.platform,
        "community": case.community_id,
        "channel": case.channel_id,
        "message": None if case.is_anonymous else case.message_id,
        "revision": case.revision,
        "sent_at": case.sent_at.isoformat(),
        "link": case.link,
        "model": case.model,
        "prompt_version": case.prompt_version,
        "usage": usage_record(case.usage),
    }


def _csv_line(values: Iterable[object]) -> str:
    line = io.StringIO()
    csv.writer(line).writerow(
        spreadsheet_cell(value) if isinstance(value, str) else value for value in values
    )
    return line.getvalue().removesuffix("\r\n")
