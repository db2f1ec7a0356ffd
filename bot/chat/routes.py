"""Every command, message action, button and form. Both platforms register what is listed here."""

from bot import wording
from bot.chat import neutralize
from bot.chat.authors import routes as authors
from bot.chat.context import Context
from bot.chat.help import help_card
from bot.chat.review import routes as review
from bot.chat.route import Access, ButtonRoute, CommandRoute, FormRoute, MessageRoute, Route
from bot.chat.settings import routes as settings
from bot.lens import commands as lens
from bot.privacy import commands as privacy
from bot.report import command as report
from core.platform import CommandSpec


async def show_help(context: Context, _: str) -> None:
    await context.reply(help_card(wording.HELP, ROUTES))


async def _show_unknown(context: Context, _: str) -> None:
    await context.reply(help_card(wording.UNKNOWN_COMMAND, ROUTES))


_HELP = CommandRoute(CommandSpec("help", wording.ABOUT_HELP), show_help, Access.MEMBER)

# A line for each feature.
ROUTES: tuple[Route, ...] = (
    *neutralize.ROUTES,
    *authors.ROUTES,
    *lens.ROUTES,
    *review.ROUTES,
    *report.ROUTES,
    *settings.ROUTES,
    *privacy.ROUTES,
    _HELP,
)

COMMANDS = {route.spec.name: route for route in ROUTES if isinstance(route, CommandRoute)}
MESSAGE_ROUTES = {route.spec.name: route for route in ROUTES if isinstance(route, MessageRoute)}
BUTTONS = {route.action: route for route in ROUTES if isinstance(route, ButtonRoute)}
FORMS = {route.action: route for route in ROUTES if isinstance(route, FormRoute)}

SUBCOMMANDS = [route.spec for name, route in COMMANDS.items() if name != neutralize.COMMAND]
MESSAGE_ACTIONS = [route.spec for route in MESSAGE_ROUTES.values()]


def command(name: str) -> CommandRoute:
    unknown = CommandRoute(_HELP.spec, _show_unknown, Access.MEMBER)
    return COMMANDS.get(name, unknown) if name else _HELP
