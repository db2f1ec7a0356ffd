"""The moderators' controls."""

from bot.chat.controls import Action
from bot.chat.review import browsing, deciding, suggesting, words
from bot.chat.route import Access, ButtonRoute, CommandRoute, FormRoute, Route
from core.platform import CommandSpec

ROUTES: tuple[Route, ...] = (
    CommandRoute(CommandSpec("queue", words.ABOUT_QUEUE), browsing.show_queue, Access.MODERATOR),
    ButtonRoute(Action.QUEUE, browsing.show_queue, Access.MODERATOR),
    ButtonRoute(Action.CASE, browsing.show_case, Access.MODERATOR),
    ButtonRoute(Action.PERSPECTIVES, browsing.show_perspectives, Access.MODERATOR),
    ButtonRoute(Action.CONFIRM, deciding.confirm, Access.MODERATOR),
    ButtonRoute(Action.DISMISS, deciding.ask_reason, Access.MODERATOR),
    FormRoute(Action.DISMISS, deciding.dismiss, Access.MODERATOR),
    ButtonRoute(Action.DISMISS_ALL, deciding.ask_reason_for_all, Access.MODERATOR),
    FormRoute(Action.DISMISS_ALL, deciding.dismiss_all, Access.MODERATOR),
    ButtonRoute(Action.REOPEN, deciding.reopen, Access.MODERATOR),
    ButtonRoute(Action.SUGGEST, suggesting.open_form, Access.MODERATOR),
    FormRoute(Action.SUGGEST, suggesting.submit, Access.MODERATOR),
    ButtonRoute(Action.REWRITE, suggesting.rewrite_again, Access.MODERATOR),
)
