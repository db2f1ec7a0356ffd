"""Posts one week's report to the review channel: the summary, and then the files."""

from bot.report import wording
from bot.report.files import files_for
from bot.report.gather import gather
from bot.report.period import week_from
from bot.report.summary import summary_card
from core.card import Card
from core.errors import RefusedError
from core.platform import Platform
from storage import reporting_posts
from storage.database import Database
from storage.tables import WeeklyReport


async def post_report(
    database: Database, platform: Platform, posting: WeeklyReport, review_channel_id: str
) -> None:
    """Carries on from wherever `posting` has got to. Callers must not post one twice at once."""
    report = await gather(database, posting.community, week_from(posting.monday))
    files = await files_for(database, platform, report)
    if posting.card_id is None:
        card = summary_card(report, wording.CARD_FOOTER)
        found = await _find_summary(platform, posting, review_channel_id)
        posting.card_id = found or await _send(database, platform, posting, review_channel_id, card)
    posting.is_finished = True
    await database.write(reporting_posts.save, posting)
    try:
        await platform.upload(posting.community, review_channel_id, files)
    except RefusedError:
        posting.is_finished = False
        await database.write(reporting_posts.save, posting)
        raise


async def _find_summary(
    platform: Platform, posting: WeeklyReport, review_channel_id: str
) -> str | None:
    if posting.channel_id is None:
        return None
    try:
        return await platform.find(posting.community, posting.channel_id, key=_key(posting))
    except RefusedError:
        # A review channel that has been replaced may be out of sight for good.
        if posting.channel_id == review_channel_id:
            raise
        return None


async def _send(
    database: Database, platform: Platform, posting: WeeklyReport, channel_id: str, card: Card
) -> str:
    posting.channel_id = channel_id
    await database.write(reporting_posts.save, posting)
    try:
        return await platform.send(posting.community, channel_id, card, key=_key(posting))
    except RefusedError:
        posting.channel_id = None
        await database.write(reporting_posts.save, posting)
        raise


def _key(posting: WeeklyReport) -> str:
    return f"report-{posting.monday}"
