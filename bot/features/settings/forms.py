"""`/polquad settings`: everything on one card, and the forms that `core.chat.policy` declares."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from sqlmodel import Session

from bot.chat.context import Context, Moderator, NotAllowedError
from bot.chat.routes import Control, control_id
from bot.chat.sections import channel_notes, links
from bot.features.settings import fields, wording
from bot.features.settings.edits import STAMP_MARK, Entry, prefilled, stamp_of
from bot.settings import LOCAL_MODEL
from bot.wording import UNKNOWN_CONTROL
from core.chat.card import (
    Answers,
    Button,
    Card,
    ChannelLink,
    Facts,
    Form,
    Paragraph,
    Picker,
    Picks,
    Section,
    Span,
    paragraph,
)
from core.chat.message import Community
from core.chat.policy import SETTINGS, Page, Policy, Takes, default_policy
from core.compass import AXIS_LIMIT
from storage import communities
from storage.cases import cards
from storage.communities import configuration
from storage.db.database import operator_threshold
from storage.tables.communities import Configurable

# The action and the subject in the id of each page's button and form.
PAGES = {
    (Control.FLAGGING, ""): Page.FLAGGING,
    (Control.PEOPLE, "moderator"): Page.MODERATORS,
    (Control.PEOPLE, "exempt"): Page.EXEMPT,
    (Control.REPORT_TIME, ""): Page.REPORT_TIME,
    (Control.LIMITS, ""): Page.LIMITS,
    (Control.PAGE, "threats"): Page.THREATS,
    (Control.PAGE, "actions"): Page.ACTIONS,
    (Control.PAGE, "rules"): Page.RULES,
    (Control.PAGE, "reasons"): Page.REASONS,
}
BACK = Button(control_id(Control.OVERVIEW), wording.ALL_SETTINGS)
_BUTTONS = (
    Button(control_id(Control.SETUP), wording.CHANNELS),
    Button(control_id(Control.PICK_CHANNEL), wording.ONE_CHANNEL),
    *(Button(control_id(*ids), page.value) for ids, page in PAGES.items()),
)
_SHOWN_ON_CARDS = ("hides_positions_on_cards", "actions", "history")
_PER_CHANNEL = [name for name, setting in SETTINGS.items() if setting.per_channel]
# A channel's two forms, by what follows the channel in their ids.
CHANNEL_FORMS = {
    "": (wording.CHANNEL_TITLE, [n for n in _PER_CHANNEL if SETTINGS[n].page is not Page.REASONS]),
    "reasons": (Page.REASONS.value, [n for n in _PER_CHANNEL if SETTINGS[n].page is Page.REASONS]),
}


async def show(context: Context, _: str = "", *, title: str = wording.SETTINGS_TITLE) -> None:
    policy, platform = await context.policy(), context.community.platform
    review = await context.database.read(communities.review_channel, context.community)
    rows = await context.database.read(communities.channels, context.community)
    sections: list[Section] = [
        *channel_summary(review, [row.channel_id for row in rows if row.watched]),
        Facts(tuple(_facts(policy, platform))),
        *reach_warning(context, policy.threshold),
    ]
    if overrides := [(row.channel_id, _listed(row.chosen, platform)) for row in rows if row.chosen]:
        sections.append(channel_notes(overrides, wording.OVERRIDES))
    buttons = _BUTTONS if context.member.is_admin else ()
    await context.reply(Card(title, tuple(sections), wording.SETTINGS_FOOTER, buttons))


async def open_page(action: Control, context: Context, subject: str) -> None:
    page = _page(action, subject)
    await _open(context, control_id(action, subject), page.value, names_on(page))


async def save_page(action: Control, context: Context, subject: str, answers: Answers) -> None:
    subject, *seen = subject.split(STAMP_MARK)
    page = _page(action, subject)
    await _save(context, page.value, names_on(page), answers, seen)
    await show(context, title=wording.SAVED)


async def open_picker(context: Context, _: str) -> None:
    """A form cannot open another, so a card stands between this and the channel's own."""
    picker = Picker("channel", wording.CHANNEL, Picks.CHANNELS)
    form_id = control_id(Control.PICK_CHANNEL)
    await context.open(Form(form_id, wording.ONE_CHANNEL, (picker,), wording.CHANNEL_SUBMIT))


async def show_picked(context: Context, _: str, answers: Answers) -> None:
    channel_id = answers.one("channel") or ""
    await _require_known(context, channel_id)
    await _show_channel(context, channel_id, wording.CHANNEL_TITLE)


async def open_channel(context: Context, subject: str) -> None:
    channel_id, title, names = _channel_form(subject)
    await _open(context, control_id(Control.CHANNEL, subject), title, names, channel_id)


async def save_channel(context: Context, subject: str, answers: Answers) -> None:
    subject, *seen = subject.split(STAMP_MARK)
    channel_id, title, names = _channel_form(subject)
    await _require_known(context, channel_id)
    await _save(context, title, names, answers, seen, channel_id)
    await _show_channel(context, channel_id, wording.SAVED)


def channel_summary(review: str | None, watched: Sequence[str]) -> tuple[Paragraph, Paragraph]:
    return (
        paragraph(
            ChannelLink(review) if review else wording.REVIEW_UNSET, heading=wording.REVIEW_CHANNEL
        ),
        paragraph(*(links(watched) or [wording.NOTHING_WATCHED]), heading=wording.WATCHED_CHANNELS),
    )


def reach_warning(context: Context, threshold: float) -> tuple[Section, ...]:
    settings = context.settings
    is_by_hosted_model = settings.calculator == "model" and settings.model != LOCAL_MODEL
    if threshold >= AXIS_LIMIT and not is_by_hosted_model:
        return (paragraph(wording.OUT_OF_REACH.format(value=threshold)),)
    return ()


async def _open(
    context: Context, form_id: str, title: str, names: Sequence[str], channel_id: str | None = None
) -> None:
    shown = await entries(context.moderator, names, channel_id)
    form_id = STAMP_MARK.join([form_id, *(it.stamp for it in shown)])
    await context.open(Form(form_id, title, tuple(field for it in shown for field in it.fields)))


async def entries(admin: Moderator, names: Sequence[str], channel_id: str | None) -> list[Entry]:
    stored = await admin.database.read(_values_of, admin.community, names, channel_id)
    platform, in_channel = admin.community.platform, bool(channel_id)

    def entry(name: str) -> Entry:
        asked = fields.fields_for(name, *stored[name], platform=platform, in_channel=in_channel)
        stamp = stamp_of(admin.database, prefilled(asked))
        return Entry(name, *stored[name], in_channel, asked, stamp)

    return list(map(entry, names))


async def _save(
    context: Context,
    title: str,
    names: Sequence[str],
    answers: Answers,
    seen: Sequence[str],
    channel_id: str | None = None,
) -> None:
    """Only what the admin edited, and not over somebody else's change."""
    stamps = dict(zip(names, seen, strict=False))
    answered = (
        it.answered(
            context.database, fields.part_for(it.name, answers), stamps.get(it.name, it.stamp)
        )
        for it in await entries(context.moderator, names, channel_id)
    )
    edited = [it for it in answered if it.edit]
    if news := [it.news(title, context.community.platform) for it in edited if it.is_in_conflict]:
        reason = wording.FORM_CONFLICT.format(changes=" ".join(news))
        raise NotAllowedError(wording.NOT_SAVED.format(reason=reason))
    values = {it.name: await it.value_in(answers) for it in edited}
    await store(context.moderator, edited, values, channel_id)


async def store(
    admin: Moderator, edited: Sequence[Entry], values: Mapping[str, object], channel_id: str | None
) -> None:
    """Refuses if these settings are no longer as their entries have them."""
    community, before = admin.community, {it.name: (it.own, it.inherited) for it in edited}

    def change(session: Session) -> None:
        if _values_of(session, community, list(before), channel_id) != before:
            raise NotAllowedError(wording.NOT_SAVED.format(reason=wording.JUST_CHANGED))
        old = communities.policy_for(session, community)
        configuration.change(session, community, values, actor=admin.member, channel_id=channel_id)
        new = communities.policy_for(session, community)
        if any(getattr(old, name) != getattr(new, name) for name in _SHOWN_ON_CARDS):
            cards.redraw_all(session, community)

    if edited:
        await admin.database.write(change)


def _values_of(
    session: Session, community: Community, names: Sequence[str], channel_id: str | None
) -> dict[str, tuple[Any, Any]]:
    """For each setting, what was chosen here if anything, and what is otherwise inherited."""
    row: Configurable | None = communities.find(session, community)
    parent = default_policy(community.platform, operator_threshold(session))
    if channel_id:
        row = communities.channel(session, community, channel_id)
        parent = communities.policy_for(session, community)
    chosen = row.chosen if row else {}
    return {name: (chosen.get(name), getattr(parent, name)) for name in names}


async def _show_channel(context: Context, channel_id: str, title: str) -> None:
    row = await context.database.read(communities.channel, context.community, channel_id)
    policy, facts = await context.policy(channel_id), []
    for name in _PER_CHANNEL:
        value: Span = fields.shown(name, getattr(policy, name), context.community.platform)
        is_own = row and name in row.chosen
        if is_own and SETTINGS[name].kind is Takes.CHANNEL:
            value = ChannelLink(policy.politics_channel)
        facts.append(
            (SETTINGS[name].label, value if is_own else wording.INHERITED.format(value=value))
        )
    sections = (
        Facts(((wording.CHANNEL, ChannelLink(channel_id)), *facts)),
        *([] if row and row.watched else [paragraph(wording.CHANNEL_UNWATCHED)]),
        *reach_warning(context, policy.threshold),
    )
    change = Button(control_id(Control.CHANNEL, channel_id), wording.CHANGE)
    reasons = Button(control_id(Control.CHANNEL, f"{channel_id}:reasons"), Page.REASONS.value)
    await context.reply(Card(title, sections, buttons=(change, reasons, BACK)))


def _facts(policy: Policy, platform: str) -> Iterator[tuple[str, str]]:
    for page in Page:
        values = {n: fields.shown(n, getattr(policy, n), platform) for n in names_on(page)}
        people = " and ".join(filter(None, values.values()))
        match page:
            case Page.MODERATORS:
                named = wording.NAMED_MODERATORS.format(people=people)
                yield page.value, named if people else wording.DEFAULT_MODERATORS
            case Page.EXEMPT:
                yield page.value, people or wording.NOBODY
            case Page.REPORT_TIME:
                yield page.value, wording.REPORT_AT.format(**values)
            case _:
                yield from (
                    (SETTINGS[n].label, value or wording.NONE) for n, value in values.items()
                )


def _listed(chosen: dict[str, Any], platform: str) -> str:
    values = (
        f"{SETTINGS[n].label} {fields.shown(n, chosen[n], platform)}"
        for n in _PER_CHANNEL
        if n in chosen
    )
    return f": {', '.join(values).lower()}"


def _page(action: Control, subject: str) -> Page:
    if (action, subject) not in PAGES:
        raise NotAllowedError(UNKNOWN_CONTROL)
    return PAGES[action, subject]


def _channel_form(subject: str) -> tuple[str, str, list[str]]:
    channel_id, _, part = subject.partition(":")
    if part not in CHANNEL_FORMS:
        raise NotAllowedError(UNKNOWN_CONTROL)
    return channel_id, *CHANNEL_FORMS[part]


def names_on(page: Page) -> list[str]:
    return [name for name, setting in SETTINGS.items() if setting.page is page]


async def _require_known(context: Context, channel_id: str) -> None:
    if await context.database.read(communities.channel, context.community, channel_id):
        return
    if not channel_id or await context.platform.channel(context.community, channel_id) is None:
        raise NotAllowedError(wording.CHANNEL_UNKNOWN)
