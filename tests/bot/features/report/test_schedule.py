from datetime import UTC, date, datetime, timedelta

import pytest

from bot.features.report import schedule
from bot.features.report.figures import WEEK, latest_due
from core.chat.message import Community
from core.chat.platform import Channel
from core.chat.policy import Policy
from core.errors import PlatformError, RefusedError
from storage import communities, reporting
from tests.support.rows import MONDAY, choose, count
from tests.support.samples import COMMUNITY

DUE = datetime(2026, 3, 9, 9, tzinfo=UTC)
MINUTE, HOUR = timedelta(minutes=1), timedelta(hours=1)


class Killed(BaseException):
    pass


class Chat:
    """`faults` stop a step, and `late_faults` come after it has taken effect."""

    def __init__(self):
        self.sent, self.uploads, self.faults, self.late_faults = [], [], {}, {}

    async def send(self, community, channel_id, card, *, key):
        self._do("send", self.sent, (community, channel_id, key))
        return key

    async def find(self, community, channel_id, *, key):
        return key if (community, channel_id, key) in self.sent else None

    async def upload(self, community, channel_id, files):
        self._do("upload", self.uploads, [file.filename for file in files])

    async def channel(self, community, channel_id):
        return Channel(channel_id, "lobby", False, False, True, True)

    @property
    def weeks(self):
        return [date.fromisoformat(key.removeprefix("report-")) for *_, key in self.sent]

    def _do(self, step, record, entry):
        if step in self.faults:
            raise self.faults.pop(step)
        record.append(entry)
        if step in self.late_faults:
            raise self.late_faults.pop(step)


@pytest.fixture
def chat():
    return Chat()


@pytest.fixture
async def tick(database, chat, monkeypatch):
    monkeypatch.setattr("bot.features.report.picture.render_picture", lambda report: b"picture")
    await database.write(choose, review_channel_id="review", created_at=DUE - timedelta(days=4))
    await database.write(count, flagged=1)
    return lambda at: schedule.post_due(database, {"discord": chat}, at)


@pytest.mark.parametrize(
    ("zone", "weekday", "hour", "due"),
    [
        ("UTC", 0, 9, "2026-03-09T09:00Z"),
        ("Asia/Kathmandu", 0, 0, "2026-03-08T18:15Z"),
        ("Pacific/Honolulu", 6, 23, "2026-03-16T09:00Z"),
        ("America/New_York", 6, 2, "2026-03-08T07:00Z"),
        ("America/New_York", 6, 1, "2026-11-01T05:00Z"),
    ],
    ids=["default", "east", "west", "skipped hour", "repeated hour"],
)
def test_a_week_falls_due_at_one_instant_and_stays_due(zone, weekday, hour, due):
    policy = Policy(time_zone=zone, report_weekday=weekday, report_hour=hour)
    due = datetime.fromisoformat(due)
    before = latest_due(due - MINUTE, policy).first
    later = {latest_due(due + quarter * 15 * MINUTE, policy).first for quarter in range(4 * 160)}
    assert later == {before + WEEK}


async def test_each_week_is_posted_once_and_none_from_before_the_bot_came(tick, chat):
    await tick(DUE - MINUTE)
    assert chat.sent == []
    for at in (DUE, DUE, DUE + HOUR, DUE - HOUR, DUE + WEEK):
        await tick(at)
    assert chat.weeks == [MONDAY, MONDAY + WEEK]
    assert chat.uploads[0] == ["polquad-report-2026-03-02.png", "polquad-report-2026-03-02.html"]
    assert len(chat.uploads) == 2


async def test_changing_the_settings_neither_repeats_nor_skips_a_week(tick, chat, database):
    changes = {
        0: {"report_weekday": 4},
        4: {"time_zone": "Pacific/Honolulu", "report_weekday": 6},
        6: {"review_channel_id": "elsewhere"},
        9: {"time_zone": "Pacific/Kiritimati", "report_weekday": 0},
    }
    for day in range(15):
        await tick(DUE + timedelta(days=day))
        await database.write(choose, **changes.get(day, {}))
    assert chat.weeks == [MONDAY, MONDAY + WEEK, MONDAY + 2 * WEEK]


async def test_downtime_is_caught_up_without_the_weeks_slept_through(tick, chat):
    await tick(DUE + 3 * WEEK + HOUR)
    await tick(DUE + 3 * WEEK + 2 * HOUR)
    assert chat.weeks == [MONDAY, MONDAY + 3 * WEEK]


@pytest.mark.parametrize("settings", [{"removed_at": DUE}, {"review_channel_id": None}])
async def test_nothing_is_posted_where_there_is_nobody_to_read_it(tick, chat, database, settings):
    await database.write(choose, **settings)
    await tick(DUE)
    assert chat.sent == chat.uploads == []


@pytest.mark.parametrize(
    ("when", "step", "fault"),
    [
        ("faults", "send", PlatformError("Timed out.")),
        ("faults", "send", RefusedError("No permission.")),
        ("faults", "send", ValueError("A bug.")),
        ("faults", "upload", RefusedError("No permission.")),
        ("late_faults", "send", PlatformError("Timed out.")),
        ("late_faults", "upload", PlatformError("Timed out.")),
    ],
)
async def test_a_failure_ends_in_exactly_one_summary_and_one_upload(tick, chat, when, step, fault):
    getattr(chat, when)[step] = fault
    await tick(DUE)
    done = len(chat.sent), len(chat.uploads)
    await tick(DUE + MINUTE)
    assert (len(chat.sent), len(chat.uploads)) == done
    await tick(DUE + HOUR)
    await tick(DUE + 2 * HOUR)
    assert (len(chat.sent), len(chat.uploads)) == (1, 1)


@pytest.mark.parametrize("step", ["send", "upload"])
async def test_a_kill_just_after_a_step_does_not_repeat_it(tick, chat, step):
    chat.late_faults[step] = Killed()
    with pytest.raises(Killed):
        await tick(DUE)
    await tick(DUE + MINUTE)
    assert (len(chat.sent), len(chat.uploads)) == (1, 1)


async def test_one_communitys_failure_leaves_the_others_theirs(tick, chat, database):
    other = Community("discord", "2")
    await database.write(choose, other, review_channel_id="mods", created_at=DUE - 24 * HOUR)
    chat.faults["send"] = RefusedError("No permission.")
    await tick(DUE)
    assert [sent[:2] for sent in chat.sent] == [(other, "mods")]


async def test_its_rows_go_with_the_community(tick, database):
    def kept(session):
        postings = reporting.weekly_reports_since(session, COMMUNITY, date.min)
        return list(postings), reporting.channel_names(session, COMMUNITY)

    await tick(DUE)
    assert await database.read(kept) == ([MONDAY], {"general": "lobby"})
    await database.write(lambda session: session.delete(communities.ensure(session, COMMUNITY)))
    assert await database.read(kept) == ([], {})
