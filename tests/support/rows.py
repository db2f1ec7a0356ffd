"""Rows and reports for the report's tests."""

import itertools
from datetime import UTC, date, datetime, timedelta

from bot.features.report.figures import week_from
from bot.features.report.gather import gather
from core.chat.policy import SETTINGS
from storage import communities
from storage.intake.receipts import Tally
from storage.tables import Case, Outcome, PendingPost
from tests.support.samples import COMMUNITY

MONDAY = date(2026, 3, 2)
NOON = datetime(2026, 3, 2, 12, tzinfo=UTC)
_ids = itertools.count()


def case(*, community=COMMUNITY, sent_at=NOON, minutes=None, **fields):
    number = str(next(_ids))
    values = {
        "platform": community.platform,
        "community_id": community.id,
        "channel_id": "general",
        "home_channel_id": "general",
        "message_id": number,
        "revision": 1,
        "author_id": "author-7",
        "author_name": "Alice Example",
        "text": "The words of a post.",
        "text_hash": number,
        "sent_at": sent_at,
        "opened_at": sent_at,
        "decided_at": None if minutes is None else sent_at + timedelta(minutes=minutes),
        "x": 8.0,
        "reasons": ["partisan" if fields.get("origin", "flag") == "flag" else fields["origin"]],
    }
    return Case.model_validate(values | fields)


def add(session, *rows):
    for row in rows:
        communities.ensure(session, row.community)
        session.add(row)


def count(session, day=MONDAY, channel="general", *, community=COMMUNITY, **messages):
    communities.ensure(session, community)
    tally = Tally()
    for outcome, number in messages.items():
        tally.add(day, channel, Outcome(outcome), number)
    tally.save(session, community)


def choose(session, community=COMMUNITY, channel_id=None, **settings):
    """Set a community's settings or its columns, or one channel's."""
    row = communities.ensure(session, community)
    if channel_id:
        row = communities.ensure_channel(session, community, channel_id)
    row.sqlmodel_update(settings)
    row.choose(**{name: value for name, value in settings.items() if name in SETTINGS})


def set_channels(session, community, review_channel_id, watched):
    communities.ensure(session, community).review_channel_id = review_channel_id
    for channel_id in {*communities.watched_channels(session, community), *watched}:
        communities.ensure_channel(session, community, channel_id).watched = channel_id in watched


def unscored(session, community, limit):
    return PendingPost.first(session, community, limit, PendingPost.needs_score)


async def week_of(database, monday=MONDAY, community=COMMUNITY):
    return await gather(database, community, week_from(monday))
