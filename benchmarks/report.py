"""Is a report over 100,000 cases built within 10 times the time for 10,000? Exits 1 if not."""

import argparse
import asyncio
import sys
import time
from contextlib import ExitStack, closing
from datetime import date
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from benchmarks.made_up_community import fill
from bot.features.report.figures import Period, Timespan
from bot.features.report.gather import gather
from bot.features.report.page import render_page
from bot.features.report.picture import render_picture
from core.chat.message import Community
from storage import communities
from storage.db.database import Database

COMMUNITY = Community("discord", "1")
SMALL, LARGE = 10_000, 100_000
LARGEST_RATIO = 10


async def build(database: Database, cases: int) -> tuple[float, float]:
    """The seconds spent on the figures, and on the whole report."""
    start = time.perf_counter()
    report = await gather(database, COMMUNITY, Period(Timespan.EVERYTHING))
    gathered = time.perf_counter()
    render_page([report], Timespan.EVERYTHING)
    render_picture(report)
    assert report.reviews.cases == cases
    return gathered - start, time.perf_counter() - start


async def longest_wait(database: Database) -> float:
    """The most seconds that other work waits for the loop and the database during a report."""
    building = asyncio.create_task(gather(database, COMMUNITY, Period(Timespan.EVERYTHING)))
    longest = 0.0
    while not building.done():
        start = time.perf_counter()
        await asyncio.sleep(0.01)
        await database.read(communities.review_channel, COMMUNITY)
        longest = max(longest, time.perf_counter() - start - 0.01)
    building.result()
    return longest


async def measure(folder: Path, repeats: int) -> float:
    with ExitStack() as stack:
        databases = {
            cases: stack.enter_context(closing(Database.open(folder / str(cases))))
            for cases in (SMALL, LARGE)
        }
        for cases, database in databases.items():
            await database.write(
                fill, COMMUNITY, cases=cases, last_monday=date(2026, 3, 2), weeks=12
            )
        # Otherwise the small report would also pay for fonts and templates.
        await build(databases[SMALL], SMALL)
        # Taking turns gives both sizes the same share of whatever else the machine is doing.
        rounds = [
            {cases: await build(database, cases) for cases, database in databases.items()}
            for _ in range(repeats)
        ]
        wait = await longest_wait(databases[LARGE])

    whole: dict[int, float] = {}
    for cases in databases:
        figures, whole[cases] = map(median, zip(*(each[cases] for each in rounds), strict=True))
        print(f"{cases:>7,} cases: {whole[cases]:.2f} s, of which {figures:.2f} s for the figures")
    ratio = whole[LARGE] / whole[SMALL]
    print(f"Ratio: {ratio:.1f} (medians of {repeats}; at most {LARGEST_RATIO} passes)")
    print(f"Longest wait of another query during the large report: {1000 * wait:.0f} ms")
    return ratio


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=5, help="builds of each size (default 5)")
    repeats = parser.parse_args().repeats
    if repeats < 1:
        parser.error("--repeats must be at least 1")
    with TemporaryDirectory() as folder:
        return int(asyncio.run(measure(Path(folder), repeats)) > LARGEST_RATIO)


if __name__ == "__main__":
    sys.exit(main())
