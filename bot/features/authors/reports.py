"""What members send to moderators. The post is stored at once, and the reason asked after."""

from dataclasses import dataclass, replace
from datetime import timedelta

from sqlmodel import Session

from bot import wording as shared
from bot.chat.context import (
    Context,
    NotAllowedError,
    notice,
    replied_to,
    spend,
    text_field,
    typed_text,
    with_pasted_text,
)
from bot.chat.moderating import is_open_to_reviewers
from bot.chat.routes import Control, control_id
from bot.features.authors import wording
from core.chat.card import Answers, Button, Card, Emphasis, Form, Link, paragraph
from core.chat.message import Message, MessageRef
from core.scoring.reasons import Reason
from storage import cases, communities
from storage.cases import changes
from storage.cases.alarms import escalate
from storage.communities.members import Limit

REPORTS = Limit("report", 5, timedelta(hours=1))
REPORT_REASONS = replace(REPORTS, name="report reasons")
REPORT_WORDS = replace(REPORTS, name="report words")
MOST_WORDS_CHARACTERS = 500


@dataclass(frozen=True)
class Complaint:
    label: str
    urgent_as: Reason | None = None


# By their names in a button's id.
COMPLAINTS = {
    "threat": Complaint("A threat", Reason.REPORTED_THREAT),
    "risk": Complaint("Somebody at risk", Reason.REPORTED_RISK),
    "private": Complaint("Private information"),
    "harassment": Complaint("Harassment"),
    "other": Complaint("Something else"),
}


async def send_to_moderators(context: Context, message: Message) -> None:
    database, platform = context.database, context.platform
    message = await with_pasted_text(platform, message)
    if not message.text.strip():
        raise NotAllowedError(wording.REPORT_NO_TEXT)
    if await database.read(communities.review_channel, context.community) is None:
        raise NotAllowedError(wording.REPORT_NOT_SET_UP)
    if not await is_open_to_reviewers(database, platform, message.ref, message.home_channel_id):
        raise NotAllowedError(wording.REPORT_OUT_OF_BOUNDS)
    reply_to = await replied_to(platform, message.ref, message.reply_to_id)

    def record(session: Session) -> None:
        spend(session, context, REPORTS)
        changes.record_report(session, message, reply_to)

    await database.write(record)
    # The same words whether or not the post had a case, which is not the member's to know.
    post = f"{message.ref.channel_id}:{message.ref.id}"
    buttons = tuple(
        Button(
            control_id(Control.REPORT_AS, f"{name}:{post}"),
            complaint.label,
            Emphasis.DANGER if complaint.urgent_as else Emphasis.PLAIN,
        )
        for name, complaint in COMPLAINTS.items()
    )
    sections = (paragraph(wording.REPORT_SENT), paragraph(wording.WHAT_IS_IT))
    await context.reply(Card(shared.NAME, sections, buttons=buttons))


async def give_reason(context: Context, subject: str) -> None:
    name, _, post = subject.partition(":")
    if (complaint := COMPLAINTS.get(name)) is None:
        raise NotAllowedError(shared.UNKNOWN_CONTROL)

    def change(session: Session) -> None:
        spend(session, context, REPORT_REASONS)
        if (case := cases.for_message(session, _post(context, post))) is None:
            return
        changes.add_report_note(case, complaint.label)
        if complaint.urgent_as and changes.record_urgent_report(session, case, complaint.urgent_as):
            policy = communities.policy_for(session, case.community, case.home_channel_id)
            escalate(session, case, policy)

    await context.database.write(change)
    sections = [paragraph(wording.REPORT_URGENT if complaint.urgent_as else wording.REPORT_NOTED)]
    if complaint.urgent_as is Reason.REPORTED_RISK:
        sections.append(paragraph(Link(shared.HELPLINES, (await context.policy()).helpline_link)))
    add = Button(control_id(Control.REPORT_WORDS, post), wording.ADD_WORDS)
    await context.reply(Card(shared.NAME, tuple(sections), buttons=(add,)))


async def ask_for_words(context: Context, subject: str) -> None:
    field = text_field(wording.WORDS_LABEL, "", wording.REPORT_WORDS_HINT)
    form_id = control_id(Control.REPORT_WORDS, subject)
    await context.open(Form(form_id, wording.REPORT_ACTION, (field,), wording.SUGGESTION_SUBMIT))


async def add_words(context: Context, subject: str, answers: Answers) -> None:
    text = typed_text(answers, MOST_WORDS_CHARACTERS)

    def change(session: Session) -> None:
        spend(session, context, REPORT_WORDS)
        if case := cases.for_message(session, _post(context, subject)):
            changes.add_report_note(case, text)

    await context.database.write(change)
    await context.reply(notice(wording.WORDS_SENT))


def _post(context: Context, subject: str) -> MessageRef:
    return MessageRef(context.community, *subject.partition(":")[::2])
