"""Moderators may look, and only admins may change."""

from bot.chat import setup
from bot.chat.route import Access, ButtonRoute, CommandRoute, FormRoute, Route
from bot.chat.settings import (
    audit_log,
    channel,
    community,
    notice,
    overview,
    people,
    preview,
    status,
    wording,
)
from bot.chat.settings.actions import Action
from core.platform import CommandSpec

_PREVIEW = CommandSpec(
    "preview", wording.ABOUT_PREVIEW, "threshold", wording.ABOUT_PREVIEW_ARGUMENT
)
_AUDIT = CommandSpec("audit", wording.ABOUT_AUDIT, "case", wording.ABOUT_AUDIT_ARGUMENT)

# A button opens each form, under the same action.
_FORMS = (
    (Action.SETUP, setup.open_form, setup.submit),
    (Action.NOTICE, notice.open_form, notice.post),
    (Action.FLAGGING, community.open_flagging, community.save_flagging),
    (Action.LIMITS, community.open_limits, community.save_limits),
    (Action.REPORT_TIME, community.open_report_time, community.save_report_time),
    (Action.PEOPLE, people.open_form, people.save),
    (Action.PICK_CHANNEL, channel.open_picker, channel.show_picked),
    (Action.CHANNEL, channel.open_form, channel.save),
)

ROUTES: tuple[Route, ...] = (
    CommandRoute(CommandSpec("setup", wording.ABOUT_SETUP), setup.open_form, Access.ADMIN),
    CommandRoute(CommandSpec("settings", wording.ABOUT_SETTINGS), overview.show, Access.MODERATOR),
    CommandRoute(_PREVIEW, preview.show, Access.MODERATOR),
    CommandRoute(CommandSpec("status", wording.ABOUT_STATUS), status.show, Access.MODERATOR),
    CommandRoute(_AUDIT, audit_log.show, Access.MODERATOR),
    ButtonRoute(Action.OVERVIEW, overview.show, Access.MODERATOR),
    ButtonRoute(Action.AUDIT, audit_log.turn_page, Access.MODERATOR),
    ButtonRoute(Action.CONFIRM_CHANNEL, setup.confirm_channel, Access.ADMIN),
    ButtonRoute(Action.DROP_CHANNELS, setup.drop_unconfirmed, Access.ADMIN),
    *(ButtonRoute(action, opens, Access.ADMIN) for action, opens, _ in _FORMS),
    *(FormRoute(action, saves, Access.ADMIN) for action, _, saves in _FORMS),
)
