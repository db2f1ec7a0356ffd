"""What a member sees of their request. The opinions are left out: they are for moderators."""

from collections.abc import Iterator

from bot import wording
from bot.chat import explanation_sections
from bot.chat.authors import words
from bot.chat.controls import Action, control_id
from core.card import Button, Card, ChannelLink, Emphasis, Facts, Quote, Section, paragraph
from core.loop import Progress, Stage
from core.policy import Policy
from core.result import Neutralization
from storage.tables import Request, RequestState


def _waiting(status: str) -> Card:
    return Card(wording.REQUEST_TITLE, (paragraph(status),), footer=wording.WORKING_FOOTER)


WORKING = _waiting(wording.WORKING)
DELAYED = _waiting(wording.DELAYED)
FAILED = Card(wording.REQUEST_TITLE, (paragraph(wording.REQUEST_FAILED),))
OVER_BUDGET = Card(wording.REQUEST_TITLE, (paragraph(words.OVER_BUDGET),))


def progress_card(progress: Progress) -> Card:
    is_hearing = progress.stage is Stage.OPINIONS
    return _waiting(wording.HEARING_OPINIONS if is_hearing else wording.WRITING)


def request_card(request: Request, policy: Policy) -> Card:
    if request.result is None:
        unanswered = {
            RequestState.WAITING: WORKING,
            RequestState.DELAYED: DELAYED,
            RequestState.OVER_BUDGET: OVER_BUDGET,
        }
        return unanswered.get(request.state, FAILED)
    # A member may always see where their own words stand.
    hide_positions = policy.hide_positions and request.author_id not in (None, request.member_id)
    sections = list(_answer(request.result, request.draft, hide_positions))
    sections += _why(request)
    if request.posting_state:
        sections.append(paragraph(words.POSTINGS[request.posting_state]))
    if request.may_be_posted:
        sections.append(
            paragraph(words.POST_GOES_TO, ChannelLink(request.channel_id), words.POST_IS_NAMED)
        )
    return Card(
        wording.REQUEST_TITLE,
        tuple(sections),
        footer=wording.MODEL_CAVEAT if request.result.best and not request.draft else None,
        buttons=tuple(_buttons(request)),
    )


def posted_card(name: str, text: str) -> Card:
    return Card(words.POSTED_FOR.format(name=name), (paragraph(text),), footer=words.POSTED_FOOTER)


def _answer(result: Neutralization, draft: str | None, hide_positions: bool) -> Iterator[Section]:
    if draft:
        yield Quote(words.YOUR_EDIT, draft)
    elif result.best:
        yield Quote(wording.REWRITE, result.best.text)
        before = wording.reading(result.original, hide_position=hide_positions)
        after = wording.reading(result.best.score, hide_position=hide_positions)
        yield Facts(((wording.BEFORE, before), (wording.AFTER, after)))
        yield paragraph(wording.conclusion(result))
    else:
        yield paragraph(wording.conclusion(result))
        position = (wording.POSITION, wording.position(result.original))
        magnitude = (wording.MAGNITUDE, wording.magnitude(result.original))
        yield Facts((magnitude,) if hide_positions else (position, magnitude))


def _why(request: Request) -> Iterator[Section]:
    if explanation := request.explanation:
        yield explanation_sections.highlighted(words.ORIGINAL, request.text, explanation)
        yield from explanation_sections.why(request.text, explanation)
    elif state := request.explanation_state:
        yield paragraph(words.UNEXPLAINED[state], heading=explanation_sections.HEADING)


def _buttons(request: Request) -> Iterator[Button]:
    if request.may_be_posted:
        post_id = control_id(Action.POST, f"{request.id}.{request.draft_number}")
        yield Button(control_id(Action.EDIT, request.id), words.EDIT)
        yield Button(post_id, words.POST, Emphasis.PRIMARY)
    if request.may_be_explained:
        yield Button(control_id(Action.WHY, request.id), words.ASK_WHY)
