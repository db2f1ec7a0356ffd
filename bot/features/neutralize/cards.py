"""What a member sees of their request. The opinions are left out: they are for moderators."""

from collections.abc import Iterator

from bot import wording as shared
from bot.chat import sections as shared_sections
from bot.chat.routes import Control, control_id
from bot.features.neutralize import wording
from core.chat.card import (
    Button,
    Card,
    ChannelLink,
    Emphasis,
    Facts,
    Link,
    Quote,
    Section,
    paragraph,
)
from core.chat.policy import Policy
from core.compass import Score
from core.rewriting.loop import Progress, Stage
from core.rewriting.result import Neutralization
from core.scoring.reasons import NO_OFFENCE, is_flagged, is_marked_as
from core.text.comparison import changed_spans
from storage.tables import Request, RequestState

FAILED = Card(wording.REQUEST_TITLE, (paragraph(wording.REQUEST_FAILED),))
OVER_BUDGET = Card(wording.REQUEST_TITLE, (paragraph(wording.OVER_BUDGET),))


def _waiting(status: str, *known: Section) -> Card:
    return Card(wording.REQUEST_TITLE, (*known, paragraph(status)), footer=wording.WORKING_FOOTER)


WORKING = _waiting(wording.WORKING)
DELAYED = _waiting(wording.DELAYED)
_UNANSWERED = {
    RequestState.WAITING: WORKING,
    RequestState.DELAYED: DELAYED,
    RequestState.OVER_BUDGET: OVER_BUDGET,
}


def progress_card(request: Request, policy: Policy, progress: Progress) -> Card:
    is_hearing = progress.stage is Stage.OPINIONS
    known = [_placed(progress.original, _hides_positions(request, policy))]
    if is_flagged(progress.original, policy.threshold):
        known.append(paragraph(wording.WOULD_BE_FLAGGED))
    return _waiting(wording.HEARING_OPINIONS if is_hearing else wording.WRITING, *known)


def request_card(request: Request, policy: Policy) -> Card:
    if request.result is None or not request.is_finished:
        return _UNANSWERED.get(request.state, FAILED)
    sections = list(_answer(request, request.result, _hides_positions(request, policy)))
    if request.state is not RequestState.ANSWERED:
        sections.insert(0, paragraph(wording.NO_NEW_ANSWER[request.state]))
    if is_marked_as(request.result.original, NO_OFFENCE):
        sections.append(paragraph(Link(shared.HELPLINES, policy.helpline_link)))
    sections += _why(request)
    if request.posting_state:
        sections.append(paragraph(wording.POSTINGS[request.posting_state]))
    if request.may_be_posted and offers_post(request, policy):
        sections.append(
            paragraph(wording.POST_GOES_TO, ChannelLink(request.channel_id), wording.POST_IS_NAMED)
        )
    return Card(
        wording.REQUEST_TITLE,
        tuple(sections),
        footer=wording.MODEL_CAVEAT if request.result.best and not request.draft else None,
        buttons=tuple(_buttons(request, policy)),
    )


def offers_post(request: Request, policy: Policy) -> bool:
    return policy.posting and request.community.is_in_chat


def posted_card(name: str, text: str) -> Card:
    return Card(
        wording.POSTED_FOR.format(name=name), (paragraph(text),), footer=wording.POSTED_FOOTER
    )


def _hides_positions(request: Request, policy: Policy) -> bool:
    """A member may always see where their own words stand."""
    return policy.hides_positions_on_cards and request.author_id not in (None, request.member_id)


def _answer(request: Request, result: Neutralization, hide_positions: bool) -> Iterator[Section]:
    if request.draft:
        yield Quote(wording.YOUR_EDIT, request.draft)
    elif result.best:
        yield Quote(shared.REWRITE, result.best.text)
        # An explanation shows the original too, with highlights of its own.
        if not request.explanation:
            yield Quote(
                wording.CHANGED, request.text, changed_spans(request.text, result.best.text)
            )
        before = shared.plain_reading(result.original, hide_position=hide_positions)
        after = shared.plain_reading(result.best.score, hide_position=hide_positions)
        yield Facts(((shared.BEFORE, before), (shared.AFTER, after)))
        yield paragraph(shared.conclusion(result))
    else:
        yield paragraph(shared.conclusion(result))
        if result.to_change and not request.explanation:
            yield Quote(wording.TO_CHANGE, request.text, result.to_change)
        if request.reasons:
            yield paragraph(wording.WOULD_BE_FLAGGED)
        yield _placed(result.original, hide_positions)


def _placed(score: Score, hide_position: bool) -> Section:
    return Facts(shared.standing(score, hide_position=hide_position))


def _why(request: Request) -> Iterator[Section]:
    if explanation := request.explanation:
        yield shared_sections.highlighted(wording.ORIGINAL, request.text, explanation)
        yield shared_sections.why(request.text, explanation)
    elif state := request.explanation_state:
        yield paragraph(wording.UNEXPLAINED[state], heading=shared_sections.WHY)


def _buttons(request: Request, policy: Policy) -> Iterator[Button]:
    if request.may_be_edited and offers_post(request, policy):
        yield Button(control_id(Control.EDIT, request.id), wording.EDIT)
    if request.may_be_posted and offers_post(request, policy):
        post_id = control_id(Control.POST, f"{request.id}.{request.draft_number}")
        yield Button(post_id, wording.POST_BUTTON, Emphasis.PRIMARY)
    if request.may_be_posted and request.result and request.result.best:
        for edit, label in wording.TRY_AGAIN.items():
            yield Button(control_id(Control.AGAIN, f"{request.id}.{edit}"), label)
    if request.may_be_explained:
        yield Button(control_id(Control.WHY, request.id), wording.ASK_WHY)
