"""What `benchmarks.console` times, in rows read."""

from sqlalchemy import Engine, event

from benchmarks.console import PAGES, console_with


async def rows_read(cases):
    rows, counts = [], {}

    def watch(connection, *_):
        connection.row_factory = lambda _, row: rows.append(None) or row

    async with console_with(cases, weeks=12) as console:
        event.listen(Engine, "checkout", watch)
        try:
            for page in PAGES:
                rows.clear()
                async with console.session.get(console.base + page):
                    counts[page] = len(rows)
        finally:
            event.remove(Engine, "checkout", watch)
    return counts


async def test_five_times_the_cases_take_no_page_twice_the_rows():
    few, many = await rows_read(1000), await rows_read(5000)
    assert {page: many[page] for page in PAGES if not 0 < many[page] < 2 * few[page]} == {}
