"""The actions in this package's button and form ids. Old cards keep theirs, so none is renamed."""

from enum import StrEnum


class Action(StrEnum):
    OVERVIEW = "settings"
    SETUP = "setup"
    CONFIRM_CHANNEL = "watch"
    DROP_CHANNELS = "watch-none"
    NOTICE = "notice"
    FLAGGING = "set-flagging"
    LIMITS = "set-limits"
    REPORT_TIME = "set-report"
    PEOPLE = "set-people"
    PICK_CHANNEL = "pick-channel"
    CHANNEL = "set-channel"
    AUDIT = "audit"
