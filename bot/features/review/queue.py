"""`/polquad queue` and `/polquad history`: lists of cases, and the words that narrow them."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

from bot import wording as shared
from bot.chat import names
from bot.chat.cases import case_row, filter_in, queue_subject
from bot.chat.context import Context, NotAllowedError
from bot.chat.routes import Control, control_id, row_id
from bot.chat.sections import compose
from bot.features.review import wording
from bot.features.review.history import history_card
from core.chat.card import Button
from core.scoring.reasons import Reason
from core.text.mentions import Kind as Mentioned
from core.text.mentions import mentions_in
from storage import cases, communities
from storage.cases import ANY_CASE, APPEALS, KINDS, CaseFilter, QueuePage
from storage.cases.history import history_of

PAGE_SIZE = 5
_NAMESAKES_LISTED = 5
_KINDS = {
    **{word: kind for kind in KINDS for word in (kind, kind.removesuffix("s"))},
    **{it.rule.wording.tag: it.rule.wording.listed_as for it in Reason if it.rule.wording.tag},
    "appealed": APPEALS,
    "reported": Reason.REPORT.rule.wording.listed_as,
}


async def search(context: Context, argument: str) -> None:
    """Kinds and channels are told by their form, and the other words are a member's name."""
    matching, name = ANY_CASE, []
    for word in argument.split():
        if kind := _KINDS.get(word.casefold()):
            matching = replace(matching, kind=kind)
        elif word.startswith(("#", "<#")):
            matching = replace(matching, channel_id=await _channel_id(context, word))
        else:
            name.append(word)
    if len(name) == 1 and (page := row_id(name[0])) and page < 10_000:
        await _show_page(context, page, matching)
        return
    if name:
        authors = await names.authors(context.database, context.platform, context.community)
        matching = replace(matching, author_id=author_named(" ".join(name), authors))
    await _show_page(context, 1, matching)


async def turn_page(context: Context, subject: str) -> None:
    await _show_page(context, row_id(subject.partition(".")[0]) or 1, filter_in(subject))


async def show_history(context: Context, argument: str) -> None:
    community, policy = context.community, await context.policy()
    if not policy.history:
        raise NotAllowedError(wording.HISTORY_OFF)
    if not argument.strip():
        raise NotAllowedError(wording.HISTORY_OF_WHOM)
    authors = await names.authors(context.database, context.platform, community)
    author_id = author_named(argument, authors)
    history = await context.database.read(history_of, community, author_id)
    await context.show(history_card(authors[author_id], history, policy))


def author_named(typed: str, authors: Mapping[str, str]) -> str:
    """The id for a mention, an id, a name, or a part of one name."""
    mentioned = [each.id for each in mentions_in(typed) if each.kind is Mentioned.MEMBER]
    wanted = " ".join(typed.casefold().split()).removeprefix("@")
    found = (
        [id_ for id_ in authors if id_ in mentioned or id_.casefold() == wanted]
        or [id_ for id_, name in authors.items() if name.casefold() == wanted]
        or [id_ for id_, name in authors.items() if wanted in name.casefold()]
    )
    if not found:
        raise NotAllowedError(wording.NO_SUCH_AUTHOR)
    if len(found) > 1:
        listed = ", ".join(f"{authors[id_]} ({id_})" for id_ in found[:_NAMESAKES_LISTED])
        raise NotAllowedError(wording.WHICH_AUTHOR.format(names=listed))
    return found[0]


async def _channel_id(context: Context, word: str) -> str:
    if mentioned := mentions_in(word):
        return mentioned[0].id
    for channel_id in await context.database.read(communities.watched_channels, context.community):
        channel = await context.platform.channel(context.community, channel_id)
        if channel and channel.name.casefold() == word[1:].casefold():
            return channel_id
    raise NotAllowedError(wording.NO_SUCH_CHANNEL)


async def _show_page(context: Context, number: int, matching: CaseFilter) -> None:
    community = context.community
    page = await context.database.read(cases.queue_page, community, number, PAGE_SIZE, matching)
    if not page.cases:
        raise NotAllowedError(wording.QUEUE_EMPTY if matching == ANY_CASE else wording.NONE_MATCH)
    title = wording.QUEUE_TITLE if matching == ANY_CASE else wording.MATCHING_TITLE
    card = compose(
        (wording.DIGEST_QUEUE_TITLE if matching.digest_id else title).format(total=page.total),
        *(section for case in page.cases for section in case_row(case)),
        footer=wording.QUEUE_FOOTER.format(number=page.number, pages=page.pages),
        buttons=_buttons(page, matching),
    )
    await context.show(card)


def _buttons(page: QueuePage, matching: CaseFilter) -> Iterator[Button]:
    for case in page.cases:
        opens = control_id(Control.CASE, queue_subject(case.id, matching))
        yield Button(opens, shared.CASE.format(id=case.id))
    for number, label in ((page.number - 1, wording.PREVIOUS), (page.number + 1, wording.NEXT)):
        if 1 <= number <= page.pages:
            yield Button(control_id(Control.QUEUE, queue_subject(number, matching)), label)
