"""What moderators are told of an incident, in the review channel and in `/polquad status`."""

from core.card import Card, paragraph
from storage.tables.limits import Notice, Topic

TITLES = {
    Topic.PROVIDER: "The model is not answering",
    Topic.BUDGET: "The daily budget is spent",
    Topic.SHEDDING: "Posts went unchecked",
    Topic.UNANSWERED: "Requests went unanswered",
}
ENDED_TITLES = {
    Topic.PROVIDER: "The model is answering again",
    Topic.BUDGET: "The daily budget allows work again",
}
ENDED = "Work has resumed, and what was waiting is being done."
FOOTER = "One card covers the whole incident. /polquad status says how things stand now."
_TEXTS = {
    Topic.PROVIDER: "{detail}",
    Topic.BUDGET: (
        "{detail} Until then posts are kept but not scored or rewritten, and /neutralize is off."
    ),
    Topic.SHEDDING: (
        "Posts shed so far: {losses:,}. They found the backlog full, or expired while waiting. "
        "They will not be scored, so flags may be missing."
    ),
    Topic.UNANSWERED: "/neutralize requests that expired while waiting for the model: {losses:,}.",
}


def notice_text(notice: Notice) -> str:
    return _TEXTS[notice.topic].format(detail=notice.detail, losses=notice.losses)


def notice_card(notice: Notice) -> Card:
    if not notice.is_open and notice.topic in ENDED_TITLES:
        return Card(ENDED_TITLES[notice.topic], (paragraph(ENDED),))
    return Card(TITLES[notice.topic], (paragraph(notice_text(notice)),), FOOTER)
