"""What a member sees of their request. The opinions are left out: they are for moderators."""

from collections.abc import Iterator

from bot import wording as shared
from bot.chat.routes import Control, control_id
from bot.chat.sections import WHY, Part, compose, headed, highlighted, linked
from bot.features.neutralize import wording
from core.chat.card import Button, Card, ChannelLink, Emphasis, Facts, Quote, paragraph
from core.chat.policy import Policy
from core.rewriting.loop import Progress, Stage
from core.rewriting.result import Neutralization
from core.scoring.reasons import NO_OFFENCE, is_flagged, is_marked_as
from core.text.comparison import changed_spans
from storage.tables import Request, RequestState

DELAYED = compose(wording.REQUEST_TITLE, wording.DELAYED, footer=wording.WORKING_FOOTER)
_WORKING = compose(wording.REQUEST_TITLE, wording.WORKING, footer=wording.WORKING_FOOTER)
_FAILED = compose(wording.REQUEST_TITLE, wording.REQUEST_FAILED)
_UNANSWERED = {
    RequestState.WAITING: _WORKING,
    RequestState.DELAYED: DELAYED,
    RequestState.OVER_BUDGET: compose(wording.REQUEST_TITLE, wording.OVER_BUDGET),
}


def progress_card(request: Request, policy: Policy, progress: Progress) -> Card:
    return compose(
        wording.REQUEST_TITLE,
        Facts(shared.standing(progress.original, hide_position=_hides_positions(request, policy))),
        wording.WOULD_BE_FLAGGED if is_flagged(progress.original, policy.threshold) else None,
        wording.HEARING_OPINIONS if progress.stage is Stage.OPINIONS else wording.WRITING,
        footer=wording.WORKING_FOOTER,
    )


def request_card(request: Request, policy: Policy) -> Card:
    if (result := request.result) is None or not request.is_finished:
        return _UNANSWERED.get(request.state, _FAILED)
    helpline = policy.helpline_link if is_marked_as(result.original, NO_OFFENCE) else None
    where = paragraph(wording.POST_GOES_TO, ChannelLink(request.channel_id), wording.POST_IS_NAMED)
    return compose(
        wording.REQUEST_TITLE,
        wording.NO_NEW_ANSWER.get(request.state),
        *_answer(request, result, _hides_positions(request, policy)),
        linked(shared.HELPLINES, helpline),
        *_why(request),
        wording.POSTINGS[request.posting_state] if request.posting_state else None,
        where if request.may_be_posted and offers_post(request, policy) else None,
        footer=wording.MODEL_CAVEAT if result.best and not request.draft else "",
        buttons=_buttons(request, policy),
    )


def offers_post(request: Request, policy: Policy) -> bool:
    return policy.posting and request.community.is_in_chat


def posted_card(name: str, text: str) -> Card:
    return compose(wording.POSTED_FOR.format(name=name), text, footer=wording.POSTED_FOOTER)


def _hides_positions(request: Request, policy: Policy) -> bool:
    """A member may always see where their own words stand."""
    return policy.hides_positions_on_cards and request.author_id not in (None, request.member_id)


def _answer(request: Request, result: Neutralization, hide_positions: bool) -> Iterator[Part]:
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
        yield shared.conclusion(result)
    else:
        yield shared.conclusion(result)
        if result.to_change and not request.explanation:
            yield Quote(wording.TO_CHANGE, request.text, result.to_change)
        if request.reasons:
            yield wording.WOULD_BE_FLAGGED
        yield Facts(shared.standing(result.original, hide_position=hide_positions))


def _why(request: Request) -> Iterator[Part]:
    if explanation := request.explanation:
        yield highlighted(wording.ORIGINAL, request.text, explanation)
        yield headed(WHY, shared.explanation_reason(explanation, request.text))
    elif state := request.explanation_state:
        yield headed(WHY, wording.UNEXPLAINED[state])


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
