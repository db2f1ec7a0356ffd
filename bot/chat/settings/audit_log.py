"""`/polquad audit [CASE]`: the audit log, a page at a time."""

from zoneinfo import ZoneInfo

from bot.chat.context import Context, NotAllowedError
from bot.chat.controls import control_id, row_id
from bot.chat.settings import wording
from bot.chat.settings.actions import Action
from core.card import Button, Card, ChannelLink, Paragraph, Span, paragraph
from storage import audit
from storage.tables import AuditEntry

PAGE_SIZE = 10


async def show(context: Context, argument: str) -> None:
    number = argument.strip().removeprefix("#")
    if number and row_id(number) is None:
        raise NotAllowedError(wording.AUDIT_BAD_CASE)
    await _show_page(context, row_id(number), None)


async def turn_page(context: Context, subject: str) -> None:
    case, _, before = subject.partition(":")
    await _show_page(context, row_id(case), row_id(before))


async def _show_page(context: Context, case_id: int | None, before_id: int | None) -> None:
    entries = await context.database.read(
        audit.latest, context.community, PAGE_SIZE + 1, before_id=before_id, case_id=case_id
    )
    page, zone = entries[:PAGE_SIZE], (await context.policy()).time_zone
    buttons = []
    if before_id is not None:
        buttons.append(Button(control_id(Action.AUDIT, f"{case_id or ''}:"), wording.NEWEST))
    if len(entries) > PAGE_SIZE:
        older = control_id(Action.AUDIT, f"{case_id or ''}:{page[-1].id}")
        buttons.append(Button(older, wording.OLDER))
    lines = tuple(_line(entry, ZoneInfo(zone)) for entry in page)
    await context.reply(
        Card(
            wording.AUDIT_TITLE if case_id is None else wording.AUDIT_CASE_TITLE.format(id=case_id),
            lines or (paragraph(wording.AUDIT_EMPTY),),
            footer=wording.AUDIT_FOOTER.format(zone=zone) if lines else None,
            buttons=tuple(buttons),
        )
    )


def _line(entry: AuditEntry, zone: ZoneInfo) -> Paragraph:
    spans: list[Span] = [entry.action[:1].upper() + entry.action[1:]]
    if entry.case_id is not None:
        spans.append(f" · {wording.AUDIT_CASE.format(id=entry.case_id)}")
    if entry.channel_id:
        spans += [" · ", ChannelLink(entry.channel_id)]
    if entry.detail:
        spans.append(f" · {entry.detail}")
    heading = f"{entry.at.astimezone(zone):%Y-%m-%d %H:%M}"
    if actor := entry.actor_name or entry.actor_id:
        heading += f", {actor}"
    return paragraph(*spans, heading=heading)
