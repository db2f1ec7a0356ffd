"""The one card of an incident or a digest. It is always drawn from its cases as they stand."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from math import ceil
from zoneinfo import ZoneInfo

from bot import wording as shared
from bot.chat.cases import author_of, case_row, queue_subject, tags_of
from bot.chat.routes import Control, control_id
from bot.chat.sections import Part, compose, linked
from bot.features.incidents import wording
from bot.features.incidents.reading import Attacked, Timeline
from core.chat.card import Button, Card, ChannelLink, Facts, Quote, Section, Span, paragraph
from core.chat.incidents import trend
from core.chat.message import Message
from core.chat.platform import Power
from core.chat.policy import Policy
from core.clock import now
from storage.cases import CaseFilter
from storage.cases.incidents import pile_ons
from storage.tables import Act, Case, Digest

TEXTS_SHOWN = 5
_AUTHORS_NAMED = 10
_TARGETS_NAMED = 3
_TIMELINE_PAGE_SIZE = 15
_TIMELINE_CHARACTERS = 200


def digest_card(digest: Digest, cases: Sequence[Case]) -> Card:
    title = wording.DIGEST_TITLE.format(posts=shared.counted(len(cases), "flagged post"))
    if not cases:
        return compose(title, wording.DIGEST_EMPTIED)
    reason = paragraph(ChannelLink(digest.home_channel_id), wording.DIGEST_REASON)
    return compose(title, reason, *_waiting(cases), buttons=_deciding(digest, cases))


def incident_card(
    incident: Digest,
    cases: Sequence[Case],
    attacked: Sequence[Attacked],
    policy: Policy,
    powers: Collection[Power],
) -> Card:
    facts: list[tuple[str, Span | None]] = [
        (wording.WHERE, ChannelLink(incident.channel_id or "")),
        (wording.SINCE, incident.first_post_at),
        (wording.LATEST, incident.last_post_at),
    ]
    offered = offered_calming(incident, cases, policy, powers)
    offered[Control.TIMELINE] = wording.TIMELINE
    buttons = (Button(control_id(it, incident.id), label) for it, label in offered.items())
    return compose(
        title(incident, cases),
        Facts(tuple((label, value) for label, value in facts if value)),
        linked(wording.OPEN_CONVERSATION, next((case.link for case in cases if case.link), None)),
        *map(_pile_on, attacked[:_TARGETS_NAMED]),
        *_who(cases),
        *(paragraph(*spans) for spans in calming_so_far(incident)),
        *_waiting(cases),
        footer=wording.INCIDENT_FOOTER if incident.check_at else "",
        buttons=(*buttons, *_deciding(incident, cases)),
    )


def title(incident: Digest, cases: Sequence[Case]) -> str:
    state = trend((case.sent_at for case in cases), now()) if incident.check_at else None
    kind = wording.PILE_ON if pile_ons(cases) else wording.ARGUMENT
    return wording.INCIDENT_TITLE.format(id=incident.id, state=wording.STATES[state].format(**kind))


def timeline_card(incident: Digest, timeline: Timeline, page: int, zone: ZoneInfo) -> Card:
    pages = max(1, ceil(len(timeline.posts) / _TIMELINE_PAGE_SIZE))
    page = min(page, pages)
    shown = timeline.posts[(page - 1) * _TIMELINE_PAGE_SIZE : page * _TIMELINE_PAGE_SIZE]
    turns = {wording.EARLIER: page - 1, wording.LATER: page + 1}
    return Card(
        wording.TIMELINE_TITLE.format(id=incident.id, page=page, pages=pages),
        (*map(paragraph, timeline.gaps), *(_timeline_entry(post, zone) for post in shown)),
        wording.TIMELINE_FOOTER.format(zone=zone),
        tuple(
            Button(control_id(Control.TIMELINE, f"{incident.id}.{to}"), label)
            for label, to in turns.items()
            if 1 <= to <= pages
        ),
    )


def _timeline_entry(post: Case | Message, zone: ZoneInfo) -> Quote:
    if isinstance(post, Message):
        labels, text = [post.author.name], shared.excerpt(post.text, _TIMELINE_CHARACTERS)
    else:
        name = post.author_name or post.author_id or shared.UNKNOWN_AUTHOR
        labels = [name, shared.CASE.format(id=post.id), *tags_of(post)]
        text = shared.passage(post.text or wording.GONE, post.causes, _TIMELINE_CHARACTERS)
    return Quote(" · ".join([f"{post.sent_at.astimezone(zone):%H:%M}", *labels]), text)


def slow_mode_card(incident: Digest) -> Card:
    opening = wording.SLOWED_NOTICE.format(seconds=incident.slow_seconds)
    return compose(wording.SLOWED_TITLE, paragraph(opening, incident.slow_until or now(), "."))


def calming_so_far(incident: Digest) -> Iterator[tuple[Span, ...]]:
    if notice := incident.action(Act.COOL_DOWN):
        yield (wording.COOLED_DOWN if notice.is_done else wording.MAYBE_COOLED_DOWN,)
    if incident.is_slow_mode_stuck:
        yield (wording.STUCK,)
    elif incident.slow_until:
        is_sure = all(it.is_done for it in incident.actions or () if it.act is Act.SLOW_MODE)
        slowed = wording.SLOWED_UNTIL.format(seconds=incident.slow_seconds)
        yield slowed, incident.slow_until, "." if is_sure else f".{wording.MAYBE_SLOWED}"


def _pile_on(attacked: Attacked) -> Section:
    by = shared.counted(len(attacked.by), "member")
    names = ", ".join(attacked.by[:_AUTHORS_NAMED])
    return paragraph(
        attacked.member or wording.UNNAMED, f", by {by}: {names}", heading=wording.ATTACKED
    )


def _who(cases: Sequence[Case]) -> Iterator[Section]:
    posts = Counter(case.author_id for case in cases if case.author_id)
    # Only a case that has been shown is sure to have its author's name.
    named = {it.author_id: it for it in sorted(cases, key=lambda it: bool(it.author_name))}
    spans: list[Span] = []
    for author_id, count in posts.most_common(_AUTHORS_NAMED):
        spans += [", ", author_of(named[author_id]), f" ({count:,})"]
    if (more := len(posts) - _AUTHORS_NAMED) > 0:
        spans.append(f" {shared.AND_MORE.format(count=more)}")
    if spans:
        yield paragraph(*spans[1:], heading=wording.WHO)


def _waiting(cases: Sequence[Case]) -> Iterator[Part]:
    waiting = [case for case in cases if case.is_queued]
    groups = worst_texts(waiting)
    yield wording.WAITING.format(waiting=len(waiting), total=len(cases))
    for copies in groups[:TEXTS_SHOWN]:
        yield from case_row(copies[0], copies=len(copies))
    if hidden := sum(map(len, groups[TEXTS_SHOWN:])):
        yield wording.MORE.format(texts=hidden)


def worst_texts(waiting: Sequence[Case]) -> list[list[Case]]:
    """Copies of one text together, and the worst text first."""
    groups: defaultdict[object, list[Case]] = defaultdict(list)
    for case in waiting:
        groups[case.text_hash or case.id].append(case)
    return sorted(groups.values(), key=lambda group: group[0].queue_rank or 0)


def offered_calming(
    incident: Digest, cases: Sequence[Case], policy: Policy, powers: Collection[Power]
) -> dict[Control, str]:
    """The controls, and their labels."""
    offered = {}
    if incident.check_at and not incident.action(Act.COOL_DOWN):
        offered[Control.COOL_DOWN] = wording.COOL_DOWN
    may_slow = policy.actions and Power.SLOW_MODE in powers
    if incident.check_at and may_slow and not incident.slow_until:
        offered[Control.SLOW_MODE] = wording.SLOW_MODE
    if any(case.may_be_suggested for case in cases):
        offered[Control.SUGGEST_ALL] = wording.SUGGEST_ALL
    return offered


def _deciding(digest: Digest, cases: Sequence[Case]) -> Iterator[Button]:
    if any(case.is_queued for case in cases):
        first_page = queue_subject(1, CaseFilter(digest_id=digest.id))
        yield Button(control_id(Control.QUEUE, first_page), wording.ONE_BY_ONE)
    if any(case.may_be_decided_with_others for case in cases):
        # The last id keeps one decision for all away from cases that arrive after the click.
        shown = f"{digest.id}.{max(case.id for case in cases)}"
        yield Button(control_id(Control.CONFIRM_ALL, shown), wording.CONFIRM_ALL)
        yield Button(control_id(Control.DISMISS_ALL, shown), wording.DISMISS_ALL)
