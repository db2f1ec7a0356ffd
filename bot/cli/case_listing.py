"""What `polquad cases` prints."""

import csv
import io
from collections.abc import AsyncIterator, Iterable

from bot import wording
from bot.cli.case_text import case_rewrite_lines
from bot.cli.output import labelled, one_line, remark, spreadsheet_cell, write, write_json
from bot.cli.records import Record, rewrite_record, score_record, usage_record
from bot.settings import Settings
from bot.wiring import open_database
from storage import cases, communities
from storage.tables import Case, PostState

PAGE_SIZE = 500
CSV_COLUMNS = (
    *("id", "status", "text", "magnitude", "rewrite", "x", "y", "label", "abusive"),
    *("rewrite_state", "post_state", "platform", "community", "channel", "sent_at", "link"),
)


async def as_json(settings: Settings) -> None:
    async for case in _stored_cases(settings):
        write_json(_record(case))


async def as_csv(settings: Settings) -> None:
    write(_csv_line(CSV_COLUMNS))
    async for case in _stored_cases(settings):
        record = _record(case)
        write(_csv_line(record[column] for column in CSV_COLUMNS))


async def as_text(settings: Settings) -> None:
    is_empty = True
    async for case in _stored_cases(settings):
        is_empty = False
        change = "" if case.post_state is PostState.FLAGGED else f", post {case.post_state}"
        write(
            one_line(
                f"Case {case.id} ({case.status}{change}), {case.platform} {case.community_id}"
            ),
            labelled("Post", case.text or ""),
            labelled("Score", wording.reading(case.score)),
            *case_rewrite_lines(case),
            "",
        )
    if is_empty:
        remark("There are no cases.")


async def _stored_cases(settings: Settings) -> AsyncIterator[Case]:
    async with open_database(settings) as database:
        for known in await database.read(communities.known):
            after_id = 0
            while page := await database.read(
                cases.page, known.community, after_id=after_id, limit=PAGE_SIZE
            ):
                after_id = page[-1].id
                for case in page:
                    yield case


def _record(case: Case) -> Record:
    """Leaves the author out: a list of them would be a count of flags for each member."""
    return {
        "id": case.id,
        "status": case.status,
        "text": case.text,
        **score_record(case.score),
        **rewrite_record(case.result),
        "rewrite_state": case.rewrite_state,
        "post_state": case.post_state,
        "platform": case.platform,
        "community": case.community_id,
        "channel": case.channel_id,
        "message": case.message_id,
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
