"""What a member sees of their request. The opinions are left out: they are for moderators."""

from bot import wording
from core.card import Card, Facts, Quote, paragraph
from core.loop import Progress, Stage
from core.result import Neutralization
from storage.tables import Request, RequestState


def _waiting(status: str) -> Card:
    return Card(wording.REQUEST_TITLE, (paragraph(status),), footer=wording.WORKING_FOOTER)


WORKING = _waiting(wording.WORKING)
DELAYED = _waiting(wording.DELAYED)
FAILED = Card(wording.REQUEST_TITLE, (paragraph(wording.REQUEST_FAILED),))


def progress_card(progress: Progress) -> Card:
    is_hearing = progress.stage is Stage.OPINIONS
    return _waiting(wording.HEARING_OPINIONS if is_hearing else wording.WRITING)


def request_card(request: Request) -> Card:
    if request.result:
        return _answer_card(request.result)
    return {RequestState.WAITING: WORKING, RequestState.DELAYED: DELAYED}.get(request.state, FAILED)


def _answer_card(result: Neutralization) -> Card:
    conclusion = paragraph(wording.conclusion(result))
    if result.best is None:
        score = (
            (wording.POSITION, wording.position(result.original)),
            (wording.MAGNITUDE, wording.magnitude(result.original)),
        )
        return Card(wording.REQUEST_TITLE, (conclusion, Facts(score)))
    scores = (
        (wording.BEFORE, wording.reading(result.original)),
        (wording.AFTER, wording.reading(result.best.score)),
    )
    return Card(
        wording.REQUEST_TITLE,
        (Quote(wording.REWRITE, result.best.text), Facts(scores), conclusion),
        footer=wording.MODEL_CAVEAT,
    )
