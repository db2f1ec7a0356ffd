"""A card as embeds and buttons."""

import io
from collections.abc import Iterator, Sequence
from typing import NamedTuple, TypedDict

import discord

from adapters.discord.layout import Block, lay_out
from adapters.discord.text import BLANK, ELLIPSIS, Atoms, cut, escape, label, one_line, size, wrap
from core.chat.card import Attachment, Button, Card, Emphasis

_TOTAL_LIMIT = 6000
_TITLE_LIMIT = 256
_DESCRIPTION_LIMIT = 4096
_FIELD_LIMIT = 1024
_FIELDS_PER_EMBED = 25
_BUTTON_LABEL_LIMIT = 80
_MAX_BUTTONS = 25
# Discord allows 2,048, but a footer should not take a third of the card.
_FOOTER_LIMIT = 512
# For the blank names and quote marks of the fields that long text runs on into.
_RUN_ON_RESERVE = 100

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


class _Field(NamedTuple):
    name: str
    value: str
    inline: bool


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
    title = "".join(cut(escape(one_line(card.title)), _TITLE_LIMIT)) or ELLIPSIS
    own_footer = card.footer and label(card.footer, _FOOTER_LIMIT)
    footer = " · ".join(part for part in (own_footer, reference) if part)
    blocks = lay_out(card.sections, _TOTAL_LIMIT - _RUN_ON_RESERVE - size(title) - size(footer))

    description, rest = _description(blocks)
    embeds = [discord.Embed(title=title, description=description or None)]
    for field in (field for block in rest for field in _fields(block)):
        if len(embeds[-1].fields) == _FIELDS_PER_EMBED:
            embeds.append(discord.Embed())
        embeds[-1].add_field(name=field.name, value=field.value, inline=field.inline)
    if footer:
        embeds[-1].set_footer(text=footer)
    return embeds


def _description(blocks: Sequence[Block]) -> tuple[str, Sequence[Block]]:
    """The opening blocks as one text, and the blocks that must follow it as fields."""
    description = ""
    for index, block in enumerate(blocks):
        heading = f"**{''.join(block.heading)}**\n" if block.heading else ""
        longer = f"{description}\n\n{heading}{_body(block.prefix, block.body)}".strip()
        if block.inline or size(longer) > _DESCRIPTION_LIMIT:
            return description, blocks[index:]
        description = longer
    return description, ()


def _fields(block: Block) -> Iterator[_Field]:
    name = "".join(block.heading)
    for piece in wrap(block.body, _FIELD_LIMIT - size(block.prefix)):
        yield _Field(name or BLANK, _body(block.prefix, piece) or BLANK, block.inline)
        name = ""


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
