"""What members send to moderators. The post is stored at once, and the reason asked after."""

from dataclasses import replace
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
from bot.chat.sections import compose, linked
from bot.features.authors import wording
from core.chat.card import Answers, Button, Emphasis, Form
from core.chat.message import Message, MessageRef
from core.scoring.reasons import Reason
from storage import cases, communities
from storage.cases import changes
from storage.cases.alarms import escalate
from storage.communities.members import Limit
from storage.tables import Case

REPORTS = Limit("report", 5, timedelta(hours=1))
REPORT_REASONS = replace(REPORTS, name="report reasons")
REPORT_WORDS = replace(REPORTS, name="report words")
MOST_WORDS_CHARACTERS = 500


# By their names in a button's id: the label, and the reason that makes the case urgent.
COMPLAINTS = {
    "threat": ("A threat", Reason.REPORTED_THREAT),
    "risk": ("Somebody at risk", Reason.REPORTED_RISK),
    "private": ("Private information", None),
    "harassment": ("Harassment", None),
    "other": ("Something else", None),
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
    buttons = (
        Button(
            control_id(Control.REPORT_AS, f"{name}:{post}"),
            label,
            Emphasis.DANGER if urgent_as else Emphasis.PLAIN,
        )
        for name, (label, urgent_as) in COMPLAINTS.items()
    )
    card = compose(shared.NAME, wording.REPORT_SENT, wording.WHAT_IS_IT, buttons=buttons)
    await context.reply(card)


async def give_reason(context: Context, subject: str) -> None:
    name, _, post = subject.partition(":")
    if name not in COMPLAINTS:
        raise NotAllowedError(shared.UNKNOWN_CONTROL)
    label, urgent_as = COMPLAINTS[name]

    def change(session: Session) -> None:
        case = _add_note(session, context, REPORT_REASONS, post, label)
        if case and urgent_as and changes.record_urgent_report(session, case, urgent_as):
            policy = communities.policy_for(session, case.community, case.home_channel_id)
            escalate(session, case, policy)

    await context.database.write(change)
    helpline = (await context.policy()).helpline_link if urgent_as is Reason.REPORTED_RISK else None
    noted = wording.REPORT_URGENT if urgent_as else wording.REPORT_NOTED
    add = Button(control_id(Control.REPORT_WORDS, post), wording.ADD_WORDS)
    card = compose(shared.NAME, noted, linked(shared.HELPLINES, helpline), buttons=[add])
    await context.reply(card)


async def ask_for_words(context: Context, subject: str) -> None:
    field = text_field(wording.WORDS_LABEL, "", wording.REPORT_WORDS_HINT)
    form_id = control_id(Control.REPORT_WORDS, subject)
    await context.open(Form(form_id, wording.REPORT_ACTION, (field,), wording.SUGGESTION_SUBMIT))


async def add_words(context: Context, subject: str, answers: Answers) -> None:
    text = typed_text(answers, MOST_WORDS_CHARACTERS)
    await context.database.write(_add_note, context, REPORT_WORDS, subject, text)
    await context.reply(notice(wording.WORDS_SENT))


def _add_note(session: Session, context: Context, use: Limit, post: str, note: str) -> Case | None:
    spend(session, context, use)
    if case := cases.for_message(session, MessageRef(context.community, *post.partition(":")[::2])):
        changes.add_report_note(case, note)
    return case
