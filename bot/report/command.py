"""`/polquad report`."""

from bot.chat.context import Context, NotAllowedError
from bot.chat.route import Access, CommandRoute
from bot.report import wording
from bot.report.files import files_for
from bot.report.gather import gather
from bot.report.period import Span, period_at
from bot.report.summary import summary_card
from core.platform import CommandSpec
from storage.columns import now


async def show_report(context: Context, argument: str) -> None:
    try:
        span = Span(argument.strip().lower() or Span.WEEK)
    except ValueError:
        raise NotAllowedError(wording.UNKNOWN_SPAN) from None
    period = period_at(span, now(), await context.policy())
    report = await gather(context.database, context.community, period)
    files = await files_for(context.database, context.platform, report)
    card = summary_card(report, wording.PRIVATE_CARD_FOOTER)
    await context.interaction.responder.reply(card, files)


_SPEC = CommandSpec("report", wording.ABOUT_COMMAND, "period", wording.ABOUT_ARGUMENT)
ROUTES = (CommandRoute(_SPEC, show_report, Access.MODERATOR),)
