"""What the moderators' features share: finding a case, listing it, and answering."""

from sqlmodel import Session

from bot import wording
from bot.chat.context import Context, Moderator, NotAllowedError, notice
from bot.chat.routes import Control, control_id, row_id
from core.chat.card import (
    Answers,
    Button,
    ChannelLink,
    Choice,
    Form,
    MemberLink,
    Option,
    Paragraph,
    Quote,
    Span,
    paragraph,
)
from core.chat.message import Community
from core.scoring.reasons import NEVER_REWRITTEN, URGENT
from storage import cases
from storage.cases import KINDS, CaseFilter
from storage.tables import Case, DismissReason, SuggestionState

SUGGESTION_FATES = {
    SuggestionState.WAITING: "The suggestion is on its way to the author.",
    SuggestionState.DIRECT: "The author was sent the suggestion by direct message.",
    SuggestionState.INBOX: (
        "The suggestion is in the author's /polquad inbox. They were not told, as they have "
        "opted out."
    ),
    SuggestionState.TOLD: (
        "The suggestion is in the author's /polquad inbox, and they were told so privately."
    ),
    SuggestionState.REFUSED: (
        "The suggestion is in the author's /polquad inbox. I found no private way to tell them."
    ),
    SuggestionState.UNCERTAIN: (
        "The suggestion is in the author's /polquad inbox. I cannot tell yet whether my "
        "message arrived, and I will not send it twice."
    ),
}

QUEUE_BUTTON = Button(control_id(Control.QUEUE, 1), wording.OPEN_QUEUE)


_REASON_FIELD = "reason"
_EXCERPT_CHARACTERS = 200
DISMISSALS = {
    DismissReason.NOT_POLITICAL: Option(
        "not_political", "Not political", "It is not about politics"
    ),
    DismissReason.CIVIL: Option("civil", "Civil", "It takes a side, but civilly"),
    DismissReason.QUOTATION: Option(
        "quotation", "Quotation", "It quotes or reports someone else's words"
    ),
    DismissReason.OTHER: Option("other", "Other"),
}


def find_case(session: Session, community: Community, subject: str) -> Case:
    """What follows a dot in the subject is the part of the queue that it was opened from."""
    case_id = row_id(subject.partition(".")[0])
    case = cases.get(session, community, case_id) if case_id else None
    if case is None:
        raise NotAllowedError(wording.NO_CASE)
    if case.is_anonymous:
        raise NotAllowedError(wording.CLOSED_FOR_GOOD.format(id=case.id))
    return case


async def read_case(context: Context | Moderator, subject: str) -> Case:
    return await context.database.read(find_case, context.community, subject)


async def answer(context: Context, text: str, *buttons: Button) -> None:
    await context.reply(notice(text, QUEUE_BUTTON, *buttons))


def require_rewritable(case: Case) -> None:
    if case.has(NEVER_REWRITTEN):
        raise NotAllowedError(wording.ABUSE_GETS_NOTHING)
    if not case.is_live:
        raise NotAllowedError(wording.NO_LONGER_STANDS.format(id=case.id))


def reason_form(form_id: str, title: str, hint: str | None = None) -> Form:
    choice = Choice(_REASON_FIELD, "Reason", tuple(DISMISSALS.values()), hint=hint)
    return Form(form_id, title, (choice,), submit_label="Dismiss")


def chosen_reason(answers: Answers) -> DismissReason:
    try:
        return DismissReason(answers.one(_REASON_FIELD) or "")
    except ValueError:
        raise NotAllowedError(wording.NO_CHOICE, _REASON_FIELD) from None


def opening(case: Case) -> Button:
    return Button(control_id(Control.CASE, case.id), wording.CASE.format(id=case.id))


def author_of(case: Case) -> Span:
    name = case.author_name or case.author_id or wording.UNKNOWN_AUTHOR
    return MemberLink(case.author_id, name) if case.author_id else name


def tags_of(case: Case) -> list[str]:
    tags = [*wording.tags(case.reasons), *["appealed"] * case.is_appealed]
    return [tags[0].upper(), *tags[1:]] if case.has(URGENT) else tags


def case_row(case: Case, *, copies: int = 1) -> tuple[Quote, Paragraph]:
    """A case in a list: what was said, and by whom, where and when."""
    tags = [wording.CASE.format(id=case.id), *[f"{copies:,} copies"] * (copies > 1), *tags_of(case)]
    if case.has_heat:
        tags.append(f"heat {wording.magnitude(case.score)}")
    return (
        Quote(" · ".join(tags), wording.passage(case.text or "", case.causes, _EXCERPT_CHARACTERS)),
        paragraph(author_of(case), " in ", ChannelLink(case.channel_id), ", ", case.sent_at),
    )


def queue_subject(number: int, matching: CaseFilter) -> str:
    """A page or a case, and then the part of the queue that is being worked through."""
    parts = (number, matching.digest_id, matching.kind, matching.channel_id, matching.author_id)
    return ".".join(str(part or "") for part in parts).rstrip(".")


def filter_in(subject: str) -> CaseFilter:
    _, digest_id, kind, channel_id, author_id, *_ = *subject.split("."), *[""] * 4
    return CaseFilter(
        digest_id=row_id(digest_id),
        kind=kind if kind in KINDS else None,
        channel_id=channel_id or None,
        author_id=author_id or None,
    )
