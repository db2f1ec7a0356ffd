"""A card as embeds and buttons."""

import io
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import TypedDict

import discord

from adapters.discord import text
from adapters.discord.text import BLANK, ELLIPSIS, Atoms, cut, label, size
from core.chat.card import Attachment, Button, Card, Emphasis, Paragraph, Quote, Section

_TOTAL_LIMIT = 6000
# For the title too.
_HEADING_LIMIT = 256
_DESCRIPTION_LIMIT = 4096
_FIELD_LIMIT = 1024
_FIELDS_PER_EMBED = 25
_BUTTON_LABEL_LIMIT = 80
_MAX_BUTTONS = 25
_MAX_BLOCKS = 60
# Discord allows 2,048, but a footer should not take a third of the card.
_FOOTER_LIMIT = 512
# For the blank names and quote marks of the fields that long text runs on into.
_RUN_ON_RESERVE = 100
# The most that a block's bold marks, line breaks and quote mark add.
_BLOCK_OVERHEAD = 10
_QUOTE_MARK = "> "

_STYLES = {
    Emphasis.PLAIN: discord.ButtonStyle.secondary,
    Emphasis.PRIMARY: discord.ButtonStyle.primary,
    Emphasis.DANGER: discord.ButtonStyle.danger,
}


class Rendered(TypedDict):
    """Keyword arguments for any discord.py call that sends or edits a message."""

    embeds: list[discord.Embed]
    view: discord.ui.View
    allowed_mentions: discord.AllowedMentions


@dataclass(frozen=True)
class _Block:
    heading: Atoms
    body: Atoms
    # What starts the body, and each further field that it runs on into.
    prefix: str = ""
    inline: bool = False


def render_card(card: Card, *, reference: str | None = None) -> Rendered:
    """`reference` ends the footer, where `has_reference` finds it."""
    return Rendered(
        embeds=_embeds(card, reference),
        view=_view(card.buttons),
        allowed_mentions=discord.AllowedMentions.none(),
    )


def pings_of(card: Card) -> tuple[str | None, discord.AllowedMentions]:
    """A new message's content, and the only mentions in it that Discord may act on."""
    roles = [discord.Object(role_id) for role_id in card.pings if role_id.isdecimal()]
    allowed = discord.AllowedMentions(
        everyone=False, users=False, roles=roles or False, replied_user=False
    )
    return " ".join(f"<@&{role.id}>" for role in roles) or None, allowed


def has_reference(message: discord.Message, reference: str) -> bool:
    return any((embed.footer.text or "").endswith(reference) for embed in message.embeds)


def render_files(files: Sequence[Attachment]) -> list[discord.File]:
    return [discord.File(io.BytesIO(file.content), file.filename) for file in files]


def _embeds(card: Card, reference: str | None) -> list[discord.Embed]:
    title = "".join(_heading(card.title)) or ELLIPSIS
    own_footer = card.footer and label(card.footer, _FOOTER_LIMIT)
    footer = " · ".join(part for part in (own_footer, reference) if part)
    blocks = _lay_out(card.sections, _TOTAL_LIMIT - _RUN_ON_RESERVE - size(title) - size(footer))

    description, rest = _description(blocks)
    embeds = [discord.Embed(title=title, description=description or None)]
    for block in rest:
        name = "".join(block.heading)
        for piece in text.wrap(block.body, _FIELD_LIMIT - size(block.prefix)):
            if len(embeds[-1].fields) == _FIELDS_PER_EMBED:
                embeds.append(discord.Embed())
            value = _body(block.prefix, piece)
            embeds[-1].add_field(name=name or BLANK, value=value or BLANK, inline=block.inline)
            name = ""
    if footer:
        embeds[-1].set_footer(text=footer)
    return embeds


def _lay_out(sections: Sequence[Section], room: int) -> list[_Block]:
    """Escape the sections, then cut the longest ones until all of them fit."""
    blocks = [block for section in sections for block in _blocks(section)]
    if len(blocks) > _MAX_BLOCKS:
        blocks = [*blocks[: _MAX_BLOCKS - 1], _Block((), ELLIPSIS)]
    sizes = [size(part) for block in blocks for part in (block.heading, block.body)]
    share = _fair_share(sizes, room - _BLOCK_OVERHEAD * len(blocks))
    return [
        replace(block, heading=cut(block.heading, share), body=cut(block.body, share))
        for block in blocks
    ]


def _blocks(section: Section) -> Iterator[_Block]:
    if isinstance(section, Paragraph):
        yield _Block(_heading(section.heading or ""), text.markdown(section.spans))
    elif isinstance(section, Quote):
        atoms = text.highlight(section.runs())
        quoted = [atom + _QUOTE_MARK if atom == "\n" else atom for atom in atoms]
        yield _Block(_heading(section.heading), quoted, prefix=_QUOTE_MARK)
    else:
        for name, value in section.items:
            yield _Block(_heading(name), cut(text.markdown([value]), _FIELD_LIMIT), inline=True)


def _heading(words: str) -> Atoms:
    return cut(text.escape(text.one_line(words)), _HEADING_LIMIT)


def _fair_share(sizes: Sequence[int], room: int) -> int:
    """The largest cap on every part that lets them all fit. Short parts leave more to the rest."""
    for done, wanted in enumerate(sorted(sizes)):
        share = room // (len(sizes) - done)
        if wanted > share:
            return share
        room -= wanted
    return max(sizes, default=0)


def _description(blocks: Sequence[_Block]) -> tuple[str, Sequence[_Block]]:
    """The opening blocks as one text, and the blocks that must follow it as fields."""
    description = ""
    for index, block in enumerate(blocks):
        heading = f"**{''.join(block.heading)}**\n" if block.heading else ""
        longer = f"{description}\n\n{heading}{_body(block.prefix, block.body)}".strip()
        if block.inline or size(longer) > _DESCRIPTION_LIMIT:
            return description, blocks[index:]
        description = longer
    return description, ()


def _body(prefix: str, atoms: Atoms) -> str:
    # A quote mark with nothing after it would show as ">".
    end = len(atoms)
    while end and atoms[end - 1][0].isspace():
        end -= 1
    return prefix + "".join(atoms[:end]) if end else ""


def _view(buttons: Sequence[Button]) -> discord.ui.View:
    view = discord.ui.View(timeout=None)
    # Discord refuses a message in which two buttons share an id.
    for button in list({button.id: button for button in buttons}.values())[:_MAX_BUTTONS]:
        view.add_item(
            discord.ui.Button(
                custom_id=button.id,
                label=label(button.label, _BUTTON_LABEL_LIMIT),
                style=_STYLES[button.emphasis],
            )
        )
    # discord.py keeps every live view in memory. Clicks are routed by id, so none is needed.
    view.stop()
    return view
