"""`/polquad queue`, and a case opened from it."""

from collections.abc import Iterator
from dataclasses import replace

from bot.chat.context import Context, notice
from bot.chat.controls import Action, control_id, row_id
from bot.chat.review import words
from bot.chat.review.acting import QUEUE_BUTTON, read_case
from bot.chat.review.case_cards import case_card, perspectives_card
from bot.chat.review.summaries import summary
from bot.delivery.cards import describe
from core.card import Button, Card
from storage import queue
from storage.queue import QueuePage

PAGE_SIZE = 5


async def show_queue(context: Context, subject: str) -> None:
    """The subject is a page number, which a dot and a digest's id may follow."""
    number, digest_id = map(row_id, subject.partition(".")[::2])
    page = await context.database.read(
        queue.page, context.community, number or 1, PAGE_SIZE, digest_id=digest_id
    )
    await context.reply(_queue_card(page, digest_id) if page.cases else notice(words.QUEUE_EMPTY))


async def show_case(context: Context, subject: str) -> None:
    case = await read_case(context, subject)
    await describe(context.database, context.platform, case)
    policy = await context.policy(case.home_channel_id)
    card = case_card(case, hide_positions=policy.hide_positions)
    await context.reply(replace(card, buttons=(*card.buttons, QUEUE_BUTTON)))


async def show_perspectives(context: Context, subject: str) -> None:
    await context.reply(perspectives_card(await read_case(context, subject)))


def _queue_card(page: QueuePage, digest_id: int | None) -> Card:
    title = words.DIGEST_QUEUE_TITLE if digest_id else words.QUEUE_TITLE
    return Card(
        title.format(total=page.total),
        tuple(map(summary, page.cases)),
        footer=words.QUEUE_FOOTER.format(number=page.number, pages=page.pages),
        buttons=tuple(_buttons(page, digest_id)),
    )


def _buttons(page: QueuePage, digest_id: int | None) -> Iterator[Button]:
    for case in page.cases:
        yield Button(control_id(Action.CASE, case.id), words.CASE.format(id=case.id))
    for number, label in ((page.number - 1, words.PREVIOUS), (page.number + 1, words.NEXT)):
        if 1 <= number <= page.pages:
            yield Button(control_id(Action.QUEUE, f"{number}.{digest_id or ''}"), label)
