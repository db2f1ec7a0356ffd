"""`/polquad preview THRESHOLD`."""

from datetime import timedelta

from bot.chat.context import Context
from bot.chat.settings import overview, thresholds, wording
from core.card import Card, Section, paragraph
from storage.columns import now
from storage.preview import Preview, Shift, preview

DAYS = 30


async def show(context: Context, argument: str) -> None:
    threshold = thresholds.parse(argument)
    since = now() - timedelta(days=DAYS)
    found = await context.database.read(preview, context.community, threshold, since)
    await context.reply(
        Card(
            wording.PREVIEW_TITLE.format(value=threshold),
            (*_sections(found), *overview.reach_warning(context, threshold)),
            footer=wording.PREVIEW_FOOTER.format(value=(await context.policy()).threshold),
        )
    )


def _sections(found: Preview) -> list[Section]:
    posts = found.posts
    summary = wording.PREVIEW_POSTS if posts.total else wording.PREVIEW_EMPTY
    scored = wording.counted(posts.total, "post")
    sections: list[Section] = [
        paragraph(
            summary.format(scored=scored, days=DAYS, would=posts.would_flag, were=posts.flagged)
        )
    ]
    decided = {wording.CONFIRMED_CASES: found.confirmed, wording.DISMISSED_CASES: found.dismissed}
    sections += [paragraph(_change(s), heading=name) for name, s in decided.items() if s.total]
    if found.channels_with_their_own:
        channels = wording.counted(found.channels_with_their_own, "channel")
        sections.append(paragraph(wording.PREVIEW_APART.format(channels=channels)))
    return sections


def _change(shift: Shift) -> str:
    gained = wording.PREVIEW_GAINED.format(gained=shift.gained) if shift.gained else ""
    return f"{wording.PREVIEW_LOST.format(lost=shift.lost, total=shift.total)}{gained}."
