"""`/polquad help`: a line for each command, so that it fits one screen."""

from collections.abc import Sequence

from bot import wording
from bot.chat import neutralize
from bot.chat.route import Access, CommandRoute, MessageRoute, Route
from core.card import Card, paragraph
from core.platform import CommandSpec

_AUDIENCES = {
    Access.MEMBER: wording.FOR_MEMBERS,
    Access.MODERATOR: wording.FOR_MODERATORS,
    Access.ADMIN: wording.FOR_ADMINS,
}


def help_card(introduction: str, routes: Sequence[Route]) -> Card:
    commands = [route for route in routes if isinstance(route, CommandRoute)]
    labels = [route.spec.label for route in routes if isinstance(route, MessageRoute)]
    lines = {
        access: [_line(route.spec) for route in commands if route.access is access]
        for access in _AUDIENCES
    }
    lines[Access.MEMBER].append(wording.IN_MESSAGE_MENU.format(labels=", ".join(labels)))
    groups = (
        paragraph("\n".join(lines[access]), heading=heading)
        for access, heading in _AUDIENCES.items()
        if lines[access]
    )
    return Card(wording.NAME, (paragraph(introduction), *groups), footer=wording.HELP_FOOTER)


def _line(spec: CommandSpec) -> str:
    name = f"/{spec.name}" if spec.name == neutralize.COMMAND else f"/polquad {spec.name}"
    return f"{name}: {spec.description}"
