"""The one card that stands for a flood."""

from collections import defaultdict
from collections.abc import Sequence

from bot.chat.controls import Action, control_id
from bot.chat.review import words
from bot.chat.review.summaries import summary
from core.card import Button, Card, ChannelLink, Section, paragraph
from storage.tables import Case, Digest

TEXTS_SHOWN = 8


def digest_card(digest: Digest, cases: Sequence[Case]) -> Card:
    waiting = [case for case in cases if case.is_queued]
    groups = _grouped(waiting)
    sections: list[Section] = [
        paragraph(ChannelLink(digest.home_channel_id), words.DIGEST_REASON),
        paragraph(words.DIGEST_STATE.format(waiting=len(waiting), total=len(cases))),
        *(summary(copies[0], copies=len(copies)) for copies in groups[:TEXTS_SHOWN]),
    ]
    if hidden := sum(map(len, groups[TEXTS_SHOWN:])):
        sections.append(paragraph(words.DIGEST_MORE.format(texts=hidden)))
    # The last id keeps Dismiss all away from cases that arrive after the click.
    shown = f"{digest.id}.{max((case.id for case in cases), default=0)}"
    buttons = (
        Button(control_id(Action.QUEUE, f"1.{digest.id}"), words.ONE_BY_ONE),
        Button(control_id(Action.DISMISS_ALL, shown), words.DISMISS_ALL),
    )
    return Card(
        words.DIGEST_TITLE.format(total=len(cases), posts="post" if len(cases) == 1 else "posts"),
        tuple(sections),
        footer=words.DIGEST_FOOTER,
        buttons=buttons if waiting else (),
    )


def _grouped(cases: Sequence[Case]) -> list[list[Case]]:
    """Copies of one text together, and the worst text first."""
    groups: defaultdict[object, list[Case]] = defaultdict(list)
    for case in cases:
        groups[case.text_hash or case.id].append(case)
    return sorted(groups.values(), key=lambda group: (not group[0].abusive, -group[0].magnitude))
