"""The "Send to moderators" message action."""

from datetime import timedelta

from sqlmodel import Session

from bot.chat.authors import words
from bot.chat.context import Context, NotAllowedError, notice
from bot.chat.rate_limits import spend
from bot.jobs.job import due_for
from bot.pipeline.replies import replied_to
from core.message import Message
from storage import communities, member_reports
from storage.tables import Case
from storage.throttles import Limit

LIMIT = Limit("report", 5, timedelta(hours=1))


async def send_to_moderators(context: Context, message: Message) -> None:
    if not message.text.strip():
        raise NotAllowedError(words.REPORT_NO_TEXT)
    if await context.database.read(communities.review_channel, context.community) is None:
        raise NotAllowedError(words.REPORT_NOT_SET_UP)
    if not await _is_open_to_reviewers(context, message):
        raise NotAllowedError(words.REPORT_OUT_OF_BOUNDS)
    reply_to = await replied_to(context.platform, message.ref, message.reply_to_id)

    def record(session: Session) -> Case:
        spend(session, context, LIMIT)
        return member_reports.record(session, message, reply_to)

    case = await context.database.write(record)
    await context.scheduler.enqueue(due_for(case))
    # The same words whether or not the post had a case, which is not the member's to know.
    await context.reply(notice(words.REPORT_SENT))


async def _is_open_to_reviewers(context: Context, message: Message) -> bool:
    """A private or shared channel's text reaches reviewers only if an admin chose to watch it."""
    home = await context.database.read(
        communities.channel, context.community, message.home_channel_id
    )
    # Not the home channel: a thread can be private in a public one.
    channel = await context.platform.channel(context.community, message.ref.channel_id)
    if home and home.watched:
        return bool(home.shared_allowed) or not (channel and channel.is_external)
    return channel is not None and not channel.is_private and not channel.is_external
