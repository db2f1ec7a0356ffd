import logging

from bot.logs import QUIET_SECONDS, RepeatedFaultFilter
from core.errors import PlatformError


def record(at, *values, name="bot.jobs", level=logging.WARNING):
    fields = {"name": name, "levelno": level, "msg": "%s", "args": values, "created": at}
    return logging.makeLogRecord(fields)


def test_a_lasting_fault_is_shown_once_in_a_while_whichever_job_meets_it():
    shown, down = RepeatedFaultFilter().filter, PlatformError("Slack is down.")
    times = (0, 1, QUIET_SECONDS - 1, QUIET_SECONDS, QUIET_SECONDS + 1)
    assert [at for at in times if shown(record(at, f"job {at}", down))] == [0, QUIET_SECONDS]
    assert shown(record(QUIET_SECONDS + 2, PlatformError("Discord is down.")))


def test_a_librarys_complaint_is_a_fault_but_our_other_lines_are_not():
    shown = RepeatedFaultFilter().filter
    assert [shown(record(at, name="discord.client")) for at in (0, 1)] == [True, False]
    assert [shown(record(at, "shed")) for at in (0, 1)] == [True, True]
