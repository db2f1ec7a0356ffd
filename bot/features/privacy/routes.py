"""`/polquad privacy` and its buttons. Each acts on whoever clicked, and on nobody else."""

from collections.abc import Sequence
from datetime import timedelta
from functools import partial
from urllib.parse import urlsplit

from bot import wording as shared
from bot.chat.context import Context
from bot.chat.routes import Access, ButtonRoute, CommandRoute, Control, Route, control_id
from bot.chat.sanctions import NAMES
from bot.chat.sections import OPT_IN, OPT_OUT, PRIVACY, compose, headed
from bot.features.privacy import wording
from bot.features.privacy.download import data_file
from bot.settings import LOCAL_MODEL, Settings
from bot.wording import counted
from core.chat.card import Button, Card, ChannelLink, Emphasis, Paragraph, paragraph
from core.chat.platform import CommandSpec
from core.chat.policy import Policy
from storage import privacy
from storage.cases.history import kept_of
from storage.communities import members
from storage.communities.members import OptIn
from storage.privacy import erase_member, scrub
from storage.tables import (
    EVIDENCE_LIFETIME,
    PENDING_LIFETIME,
    RECEIPT_LIFETIME,
    REQUEST_LIFETIME,
    Case,
    KeptSanction,
)

_HELD_LISTED = 10
_OUT_OF_REACH = headed(wording.OUT_OF_REACH, wording.OUT_OF_REACH_BODY)


async def show(context: Context, _: str = "") -> None:
    gets = await context.database.read(members.may_message, context.community, context.member.id)
    await context.reply(privacy_card(context.settings, await context.policy(), gets_messages=gets))


async def choose(choice: OptIn, context: Context, _: str) -> None:
    await context.database.write(members.set_opt_in, context.community, context.member.id, choice)
    await show(context)


async def download(context: Context, _: str) -> None:
    community, member = context.community, context.member
    data = await context.database.read(privacy.member_data, community, member.id)
    file = data_file(community, member, await context.policy(), data)
    card = compose(wording.DOWNLOAD_TITLE, wording.DOWNLOAD_BODY, buttons=[PRIVACY])
    await context.interaction.responder.reply(card, [file])


async def ask_to_erase(context: Context, _: str) -> None:
    erase = Button(control_id(Control.ERASE), wording.ERASE_NOW, Emphasis.DANGER)
    keep = Button(control_id(Control.PRIVACY), wording.KEEP)
    card = compose(wording.ERASE_TITLE, wording.ERASE_BODY, _OUT_OF_REACH, buttons=(erase, keep))
    await context.reply(card)


async def erase(context: Context, _: str) -> None:
    database, who = context.database, (context.community, context.member.id)
    texts = await database.write(erase_member, *who, keep_evidence=True)
    await scrub(database)
    held = await database.read(privacy.evidence_against, *who)
    kept = await database.read(kept_of, *who)
    await context.reply(erased_card(texts, held, kept, await context.policy()))


ROUTES: tuple[Route, ...] = (
    CommandRoute(CommandSpec("privacy", wording.ABOUT_PRIVACY), show, Access.MEMBER),
    ButtonRoute(Control.PRIVACY, show, Access.MEMBER),
    ButtonRoute(Control.OPT_IN, partial(choose, OptIn.IN), Access.MEMBER),
    ButtonRoute(Control.OPT_OUT, partial(choose, OptIn.OUT), Access.MEMBER),
    ButtonRoute(Control.DOWNLOAD, download, Access.MEMBER),
    ButtonRoute(Control.ASK_TO_ERASE, ask_to_erase, Access.MEMBER),
    ButtonRoute(Control.ERASE, erase, Access.MEMBER),
)


def privacy_card(settings: Settings, policy: Policy, *, gets_messages: bool) -> Card:
    kept = wording.KEPT_BODY.format(
        days=counted(policy.retention_days, "day"),
        pending_days=min(PENDING_LIFETIME.days, policy.retention_days),
        receipt_days=RECEIPT_LIFETIME.days,
        request_hours=REQUEST_LIFETIME // timedelta(hours=1),
    )
    storage = wording.ENCRYPTED if settings.encryption_key else wording.UNENCRYPTED
    return compose(
        shared.PRIVACY,
        headed(wording.MESSAGES, wording.MESSAGES_ON if gets_messages else wording.MESSAGES_OFF),
        headed(wording.KEPT, f"{kept} {storage}"),
        headed(wording.SENT, f"{_destination(settings)} {wording.SENT_TO_MODERATORS}"),
        buttons=(
            *((OPT_OUT,) if gets_messages else (OPT_IN, OPT_OUT)),
            Button(control_id(Control.DOWNLOAD), wording.DOWNLOAD),
            Button(control_id(Control.ASK_TO_ERASE), wording.ERASE, Emphasis.DANGER),
        ),
    )


def erased_card(
    texts: int, held: Sequence[Case], kept: Sequence[KeptSanction], policy: Policy
) -> Card:
    erased, posts = counted(texts, "text"), counted(len(held), "post")
    if not (held or kept):
        outcome = wording.ERASED.format(texts=erased) if texts else wording.NOTHING_TO_ERASE
        return compose(wording.ERASED_TITLE, outcome, _OUT_OF_REACH)
    return compose(
        wording.ERASED_IN_PART,
        wording.ERASED_THE_REST.format(texts=erased),
        headed(wording.HELD, wording.HELD_WHY.format(posts=posts)) if held else None,
        *(_held_until(case, policy) for case in held[-_HELD_LISTED:]),
        headed(wording.RECORD, wording.RECORD_WHY) if kept else None,
        *(_kept_until(each, policy) for each in kept[:_HELD_LISTED]),
        _OUT_OF_REACH,
    )


def _kept_until(kept: KeptSanction, policy: Policy) -> Paragraph:
    until = kept.at + timedelta(days=policy.retention_days)
    return paragraph(f"A {NAMES[kept.act]}, ", kept.at, wording.HELD_UNTIL, until, ".")


def _held_until(case: Case, policy: Policy) -> Paragraph:
    until = case.opened_at + timedelta(days=policy.retention_days)
    post = (wording.HELD_POST, ChannelLink(case.channel_id), ", ", case.sent_at)
    if not case.is_open:
        return paragraph(*post, wording.HELD_UNTIL, until, ".")
    latest = case.opened_at + EVIDENCE_LIFETIME
    return paragraph(*post, wording.HELD_UNTIL, until, wording.HELD_IF_UNDECIDED, latest, ".")


def _destination(settings: Settings) -> str:
    if settings.model == LOCAL_MODEL:
        return wording.SENT_NOWHERE
    # The host alone: the rest of a URL may hold a key.
    host = urlsplit(settings.api_base or "").hostname
    return wording.SENT_TO.format(model=settings.model, where=host or wording.ITS_PROVIDER)
