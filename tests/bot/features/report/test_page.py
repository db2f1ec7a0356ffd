import io
import re
import subprocess
import sys

from matplotlib.image import imread

from benchmarks.made_up_community import AUTHOR, TEXT, fill
from bot.features.report.cards import summary_card
from bot.features.report.figures import Timespan
from bot.features.report.page import render_page
from bot.features.report.picture import render_picture
from core.chat.message import Community
from storage import reporting
from tests.support.rows import MONDAY, count, week_of
from tests.support.samples import COMMUNITY, ROOT


async def page_of(database):
    return render_page([await week_of(database)], Timespan.WEEK)


async def test_a_busy_week_has_every_part_and_no_member_or_post(database):
    await database.write(fill, COMMUNITY, cases=3000, last_monday=MONDAY, weeks=2)
    report = await week_of(database)
    page = render_page([report], Timespan.WEEK)
    headings = " ".join(re.findall("<h3>(.*)</h3>", page))
    for part in ("rewrites", "by week", "Channels", "Decisions", "Fairness", "threshold", "Cost"):
        assert part in headings
    assert "/polquad preview 7.5" in page
    assert len(page) < 100_000
    for secret in (AUTHOR, "author-", TEXT[:14]):
        assert secret not in page + repr(report) + repr(summary_card(report, ""))
    assert imread(io.BytesIO(render_picture(report))).shape[:2] == (600, 1080)


async def test_an_empty_week_says_so_and_shows_no_empty_charts(database):
    page = await page_of(database)
    assert "No messages were seen." in page
    assert "<h3>" not in page


async def test_failures_are_not_a_clean_week(database):
    await database.write(count, screened=5)
    assert "Nothing was flagged in 5 messages." in await page_of(database)
    await database.write(count, failed=2)
    page = await page_of(database)
    assert "Nothing was flagged" not in page
    assert "2 messages could not be scored" in page


async def test_channel_names_are_not_markup_and_name_no_member(database):
    names = {"1": "<script>x</script>\u202e{{ 7*7 }}", "2": "mpdm-alice--bob-1"}
    for channel in "123":
        await database.write(count, MONDAY, channel, screened=1)
    await database.write(reporting.remember_names, COMMUNITY, names)
    page = await page_of(database)
    assert "#&lt;script&gt;x&lt;/script&gt;{{ 7*7 }}" in page
    assert "<script" not in page
    assert "alice" not in page
    assert "Channel 3" in page


async def test_a_file_of_direct_messages_names_nobody(database):
    file = Community("file", "Direct Messages - Rex Miller [5].json-0123456789ab")
    await database.write(count, MONDAY, "Rex Miller", community=file, screened=1)
    await database.write(reporting.remember_direct, file, ["Rex Miller"])
    page = render_page([await week_of(database, community=file)], Timespan.WEEK)
    assert "A direct conversation" in page and "Rex" not in page


async def test_the_quietest_channels_share_a_row(database):
    for channel in range(13):
        await database.write(count, MONDAY, str(channel), screened=1000 + channel)
    assert "3 others</bdi></th><td>3,003</td>" in await page_of(database)


def test_the_running_bot_loads_no_drawing_library_until_it_draws():
    script = (
        "import sys, bot.app.running; print({'matplotlib', 'scipy', 'jinja2'} & set(sys.modules))"
    )
    root = ROOT
    assert subprocess.check_output([sys.executable, "-c", script], cwd=root).strip() == b"set()"
