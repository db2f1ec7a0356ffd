"""`/polquad privacy` and its buttons. Each acts on whoever clicked, and on nobody else."""

from bot.chat.context import Context
from bot.chat.route import Access, ButtonRoute, CommandRoute, Route
from bot.jobs.job import due_for
from bot.privacy import cards, wording
from bot.privacy.cards import Action
from bot.privacy.download import data_file
from core.platform import CommandSpec
from storage import member_data, members
from storage.erasure import erase_member
from storage.members import OptIn
from storage.scrubbing import scrub


async def show(context: Context, _: str = "") -> None:
    gets = await context.database.read(members.may_message, context.community, context.member.id)
    await context.reply(
        cards.privacy_card(context.settings, await context.policy(), gets_messages=gets)
    )


async def opt_in(context: Context, _: str) -> None:
    await _choose(context, OptIn.IN)


async def opt_out(context: Context, _: str) -> None:
    await _choose(context, OptIn.OUT)


async def download(context: Context, _: str) -> None:
    community, member = context.community, context.member
    data = await context.database.read(member_data.gather, community, member.id)
    file = data_file(community, member, await context.policy(), data)
    await context.interaction.responder.reply(cards.DOWNLOAD, [file])


async def ask_to_erase(context: Context, _: str) -> None:
    await context.reply(cards.CONFIRM_ERASURE)


async def erase(context: Context, _: str) -> None:
    erased = await context.database.write(erase_member, context.community, context.member.id)
    await scrub(context.database)
    await context.reply(cards.erased_card(erased.texts))
    await context.scheduler.enqueue(job for case in erased.cases for job in due_for(case))


async def _choose(context: Context, choice: OptIn) -> None:
    await context.database.write(members.set_opt_in, context.community, context.member.id, choice)
    await show(context)


ROUTES: tuple[Route, ...] = (
    CommandRoute(CommandSpec("privacy", wording.ABOUT_PRIVACY), show, Access.MEMBER),
    ButtonRoute(Action.SHOW, show, Access.MEMBER),
    ButtonRoute(Action.OPT_IN, opt_in, Access.MEMBER),
    ButtonRoute(Action.OPT_OUT, opt_out, Access.MEMBER),
    ButtonRoute(Action.DOWNLOAD, download, Access.MEMBER),
    ButtonRoute(Action.ASK_TO_ERASE, ask_to_erase, Access.MEMBER),
    ButtonRoute(Action.ERASE, erase, Access.MEMBER),
)
