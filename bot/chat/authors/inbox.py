"""`/polquad inbox`, and the appeal against a suggestion."""

from dataclasses import replace

from sqlmodel import Session

from bot.chat.authors import words
from bot.chat.authors.suggestion_cards import outcome_card, suggestion_card
from bot.chat.context import Context, NotAllowedError, notice
from bot.chat.controls import Action, control_id, row_id
from bot.jobs.job import due_for
from core.card import Button
from storage import cases, suggestions
from storage.tables import Case


async def show_inbox(context: Context, subject: str) -> None:
    """One suggestion at a time. The subject is how many newer ones to pass over."""
    skip = row_id(subject) or 0
    found = await context.database.read(
        suggestions.inbox, context.community, context.member.id, skip=skip, limit=2
    )
    if not found:
        await (show_inbox(context, "") if skip else context.reply(notice(words.INBOX_EMPTY)))
        return
    card = suggestion_card(found[0])
    turns = ((skip - 1, words.NEWER, skip > 0), (skip + 1, words.OLDER, len(found) > 1))
    buttons = (Button(control_id(Action.INBOX, to), label) for to, label, exists in turns if exists)
    await context.reply(replace(card, buttons=(*card.buttons, *buttons)))


async def appeal(context: Context, subject: str) -> None:
    def change(session: Session) -> Case:
        case = cases.get(session, context.community, row_id(subject) or 0)
        if case is None or case.author_id != context.member.id or case.suggestion_state is None:
            raise NotAllowedError(words.NOT_YOURS)
        suggestions.appeal(session, case)
        return case

    case = await context.database.write(change)
    await context.scheduler.enqueue(due_for(case))
    await context.reply(outcome_card(case) if case.appeal_state else notice(words.SINCE_DISMISSED))
