"""A case in a line or two. None of these names a quadrant, so every community may see them."""

from bot import wording
from bot.chat.review import words
from core.card import Quote
from storage.tables import AppealState, Case, DismissReason, ReviewStatus

_EXCERPT_CHARACTERS = 200


def decision(case: Case) -> str:
    """Empty for an open case."""
    by = words.BY.format(name=case.decider_name) if case.decider_name else ""
    if case.status is ReviewStatus.CONFIRMED:
        return words.CONFIRMED_BY.format(by=by)
    if case.status is ReviewStatus.DISMISSED:
        reason = words.REASONS[case.dismiss_reason or DismissReason.OTHER]
        return words.DISMISSED_BY.format(by=by, reason=reason.lower())
    return words.LAPSED if case.status is ReviewStatus.LAPSED else ""


def summary(case: Case, *, copies: int = 1) -> Quote:
    magnitude = words.TAG_MAGNITUDE.format(magnitude=wording.magnitude(case.score))
    tags = (
        (words.CASE.format(id=case.id), True),
        (words.TAG_COPIES.format(copies=copies), copies > 1),
        (words.TAG_APPEALED, case.appeal_state is AppealState.OPEN),
        (words.TAG_THREAT if case.threat else words.TAG_ABUSIVE, case.abusive),
        (words.TAG_PLAIN_FACT, case.is_plain_fact),
        (words.TAG_REPORTED, case.reported_at is not None),
        (magnitude, case.is_scored),
    )
    heading = " · ".join(tag for tag, applies in tags if applies)
    return Quote(heading, excerpt(case.text or "", _EXCERPT_CHARACTERS))


def excerpt(text: str, characters: int) -> str:
    line = " ".join(text.split())
    return line if len(line) <= characters else f"{line[: characters - 1].rstrip()}…"
