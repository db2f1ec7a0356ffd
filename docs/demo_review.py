"""Plays the people of the demo, once its model-written conversation has been scanned.

Moderators decide the earlier weeks, and one author appeals against a suggestion.
"""

import asyncio
import sys
from datetime import UTC, datetime
from pathlib import Path

from sqlmodel import Session

from bot.database import open_existing_database
from bot.settings_loading import load_settings
from core.chat.message import Community
from storage import communities
from storage.cases import decisions, suggestions
from storage.tables import Case, ReviewStatus

CONVERSATION = Path(__file__).with_name("demo-conversation.jsonl")
LAST_WEEK = datetime(2026, 3, 9, tzinfo=UTC)
APPELLANT = "kit"
SUGGESTION = "I think the Democrats on this council have lost our trust."
APPEAL = "I was talking about councillors, not about anyone here. Can't we criticise them?"


def review(session: Session, community: Community) -> None:
    earlier = Case.first(session, community, None, Case.sent_at < LAST_WEEK)
    if any(case.decided_at for case in earlier):
        return
    for case in earlier:
        decisions.decide(session, case, ReviewStatus.CONFIRMED, None, None)
    appealed = next(case for case in earlier if case.author_id == APPELLANT)
    suggestions.offer(appealed, SUGGESTION, is_nudge=False)
    suggestions.record_send(session, appealed, None)
    suggestions.appeal(session, appealed)
    appealed.appeal_text = APPEAL


async def main(home: Path) -> None:
    async with open_existing_database(load_settings(home=home)) as database:
        for each in await database.read(communities.known):
            if each.community.short_id == CONVERSATION.name:
                await database.write(review, each.community)


if __name__ == "__main__":
    asyncio.run(main(Path(sys.argv[1])))
