"""The members' controls, besides `/neutralize` itself."""

from bot.chat.authors import asking_why, inbox, posting, reporting, trying_again, words
from bot.chat.controls import Action
from bot.chat.route import Access, ButtonRoute, CommandRoute, FormRoute, MessageRoute, Route
from core.platform import CommandSpec, MessageActionSpec

_REPORT = MessageActionSpec("report", words.REPORT_ACTION)

ROUTES: tuple[Route, ...] = (
    CommandRoute(CommandSpec("inbox", words.ABOUT_INBOX), inbox.show_inbox, Access.MEMBER),
    ButtonRoute(Action.INBOX, inbox.show_inbox, Access.MEMBER),
    ButtonRoute(Action.APPEAL, inbox.appeal, Access.MEMBER),
    MessageRoute(_REPORT, reporting.send_to_moderators, Access.MEMBER),
    ButtonRoute(Action.EDIT, posting.open_form, Access.MEMBER),
    FormRoute(Action.EDIT, posting.save_edit, Access.MEMBER),
    ButtonRoute(Action.POST, posting.post, Access.MEMBER),
    ButtonRoute(Action.AGAIN, trying_again.try_again, Access.MEMBER),
    ButtonRoute(Action.WHY, asking_why.ask_why, Access.MEMBER),
)
