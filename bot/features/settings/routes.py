"""Moderators may look, and only admins may change."""

from functools import partial

from bot.chat.context import Context, NotAllowedError
from bot.chat.routes import Access, ButtonRoute, CommandRoute, Control, FormRoute, Route
from bot.features.settings import forms, preview, setup, status, wording
from core.chat.card import Card, Link, paragraph
from core.chat.platform import CommandSpec
from storage.communities import sign_ins

_PREVIEW = CommandSpec(
    "preview", wording.ABOUT_PREVIEW, "threshold", wording.ABOUT_PREVIEW_ARGUMENT
)
_AUDIT = CommandSpec("audit", wording.ABOUT_AUDIT, "case", wording.ABOUT_AUDIT_ARGUMENT)


async def give_console_link(context: Context, _: str) -> None:
    if not context.settings.console:
        raise NotAllowedError(wording.CONSOLE_OFF)
    token = await sign_ins.new_link(context.database, context.community, context.member.id)
    link = Link(wording.CONSOLE_LINK, f"{context.settings.console_address}/sign-in/{token}")
    footer = wording.CONSOLE_FOOTER.format(minutes=sign_ins.LINK_LIFETIME.seconds // 60)
    await context.reply(Card(wording.CONSOLE, (paragraph(link),), footer))


_PAGES = {action for action, _ in forms.PAGES}
# A button opens each form, under the same action.
_FORMS = (
    (Control.SETUP, setup.open_form, setup.submit),
    (Control.NOTICE, setup.open_notice, setup.post_notice),
    (Control.PICK_CHANNEL, forms.open_picker, forms.show_picked),
    (Control.CHANNEL, forms.open_channel, forms.save_channel),
)

ROUTES: tuple[Route, ...] = (
    CommandRoute(CommandSpec("setup", wording.ABOUT_SETUP), setup.open_form, Access.ADMIN),
    CommandRoute(CommandSpec("settings", wording.ABOUT_SETTINGS), forms.show, Access.MODERATOR),
    CommandRoute(_PREVIEW, preview.show_preview, Access.MODERATOR),
    CommandRoute(CommandSpec("status", wording.ABOUT_STATUS), status.show_status, Access.MODERATOR),
    CommandRoute(
        CommandSpec("console", wording.ABOUT_CONSOLE), give_console_link, Access.MODERATOR
    ),
    CommandRoute(_AUDIT, status.show_audit_log, Access.MODERATOR),
    ButtonRoute(Control.OVERVIEW, forms.show, Access.MODERATOR),
    ButtonRoute(Control.AUDIT, status.turn_audit_page, Access.MODERATOR),
    ButtonRoute(Control.CONFIRM_CHANNEL, setup.confirm_channel, Access.ADMIN),
    ButtonRoute(Control.DROP_CHANNELS, setup.drop_unconfirmed, Access.ADMIN),
    *(ButtonRoute(it, partial(forms.open_page, it), Access.ADMIN) for it in _PAGES),
    *(FormRoute(it, partial(forms.save_page, it), Access.ADMIN) for it in _PAGES),
    *(ButtonRoute(action, opens, Access.ADMIN) for action, opens, _ in _FORMS),
    *(FormRoute(action, saves, Access.ADMIN) for action, _, saves in _FORMS),
)
