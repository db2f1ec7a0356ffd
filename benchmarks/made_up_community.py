"""Fills a database with a community's made-up weeks, for the report's benchmark and tests."""

import math
import random
from collections import Counter
from datetime import UTC, date, datetime, time, timedelta
from itertools import islice
from typing import Any

from sqlalchemy import insert
from sqlmodel import Session

from core.chat.message import Community
from core.compass import ORIGIN, Position
from storage import communities, reporting
from storage.tables import Case, DailyCount, DailyUsage, DismissReason, Outcome

CHANNELS = ("politics", "news", "general", "off-topic", "help", "announcements")
TEXT = "A made-up post, about as long as a real one. " * 5
AUTHOR = "Morgan Madeup"
_ROWS_AT_ONCE = 2000


def fill(
    session: Session, community: Community, *, cases: int, last_monday: date, weeks: int
) -> None:
    """The same arguments always give the same data."""
    draw = random.Random(1)
    communities.ensure(session, community)
    reporting.remember_names(session, community, {str(n): name for n, name in enumerate(CHANNELS)})
    key: dict[str, Any] = {"platform": community.platform, "community_id": community.id}
    days = [last_monday + timedelta(days=6 - back) for back in range(7 * weeks)]
    heat = [draw.uniform(0.3, 1.7) for _ in range(weeks)]
    case_days = draw.choices(days, [heat[back // 7] for back in range(len(days))], k=cases)
    blank = Case(**key).model_dump(exclude={"id"})
    rows = (blank | _case(draw, number, day) for number, day in enumerate(case_days))
    flags: Counter[tuple[date, str]] = Counter()
    while batch := list(islice(rows, _ROWS_AT_ONCE)):
        session.connection().execute(insert(Case), batch)
        flags.update((r["sent_at"].date(), r["channel_id"]) for r in batch if r["origin"] == "flag")

    for day in days:
        scored = 0
        for channel in map(str, range(len(CHANNELS))):
            counts = {
                Outcome.FLAGGED: flags[day, channel],
                Outcome.SCORED: 8 * flags[day, channel] + draw.randrange(20),
                Outcome.SCREENED: 30 * flags[day, channel] + draw.randrange(100, 400),
            }
            scored += counts[Outcome.FLAGGED] + counts[Outcome.SCORED]
            session.add_all(
                DailyCount(**key, day=day, channel_id=channel, outcome=outcome, messages=messages)
                for outcome, messages in counts.items()
            )
        session.add(
            DailyUsage(
                **key,
                day=day,
                model="example-model",
                calls=2 * scored,
                input_tokens=1400 * scored,
                output_tokens=90 * scored,
                cost_usd=0.0002 * scored,
            )
        )


def _case(draw: random.Random, number: int, day: date) -> dict[str, Any]:
    is_reported = draw.random() < 0.03
    magnitude = draw.uniform(3, 7) if is_reported else 7.01 + draw.triangular(0, 3.5, 0)
    angle = draw.gauss(draw.choice((0.5, math.pi + 0.4)), 0.7)
    post = Position(magnitude * math.cos(angle), magnitude * math.sin(angle)).relative_to(ORIGIN)
    sent_at = datetime.combine(day, time(), UTC) + timedelta(seconds=draw.uniform(0, 86_399))
    channel = str(draw.choices(range(len(CHANNELS)), (40, 25, 20, 10, 4, 1))[0])
    verdict = "confirmed" if draw.random() < (0.2 if 7 < magnitude < 7.5 else 0.85) else "dismissed"
    status = draw.choices((verdict, "lapsed", "open"), (90, 7, 3))[0]
    is_decided, is_rewritten = status == verdict, draw.random() < 0.9
    appeal = {"confirmed": "rejected", "dismissed": "upheld"}.get(status, status)
    kept = draw.uniform(0.05, 0.45)
    wait = timedelta(minutes=draw.lognormvariate(3.8, 1.2))
    return {
        "channel_id": channel,
        "home_channel_id": channel,
        "message_id": str(number),
        "revision": 1,
        "author_id": f"author-{number % 500}",
        "author_name": AUTHOR,
        "text": TEXT,
        "text_hash": f"{number:032x}",
        "sent_at": sent_at,
        "opened_at": sent_at,
        "origin": "report" if is_reported else "flag",
        "reasons": ["report" if is_reported else "partisan"],
        "political": True,
        "status": status,
        "queue_rank": -magnitude if status == "open" else None,
        "decided_at": sent_at + wait if is_decided else None,
        "dismiss_reason": draw.choice(list(DismissReason)) if status == "dismissed" else None,
        "appeal_state": appeal if draw.random() < 0.08 else None,
        "x": post.x,
        "y": post.y,
        "magnitude": post.magnitude,
        "rewrite_state": "rewritten" if is_rewritten else "no_improvement",
        "rewrite_x": kept * post.x + draw.gauss(0, 0.3) if is_rewritten else None,
        "rewrite_y": kept * post.y + draw.gauss(0, 0.3) if is_rewritten else None,
    }
