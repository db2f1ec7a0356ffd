"""One way to act as members on either platform, so that a scenario is written once.

Each chat has the members `admin` and `alice`, and the channels `general`, `other` and the private
`review`; `add_member`, `add_group` and `add_channel` make more.

A `View` is some of the bot's messages, and calling it lists their texts as they now stand.
`chat.cards`, `chat.posts(channel)` and `chat.directs(member)` are views, and every interaction
returns a view of its private replies.

    replies = await chat.command(chat.admin, "preview 6")
    await showing(replies, "would have been flagged")
    await chat.click(chat.admin, "Confirm", containing="Case 2")     # in the review channel
    await chat.click(chat.admin, "Next", on=replies)
    form = await chat.click_for_form(chat.admin, "Dismiss")          # or chat.open_form
    chat.form_values(form), chat.form_text(form)
    await chat.submit(chat.admin, form, reason="civil")              # other fields stay as they are
    chat.uploads(chat.review), chat.files_given(chat.alice, replies) # contents by file name
"""

import discord

from tests.support.discord_chat import DiscordChat
from tests.support.samples import eventually
from tests.support.slack_chat import SlackChat

__all__ = ["DiscordChat", "SlackChat", "showing"]


async def showing(texts, words):
    """Wait until one of `texts()` holds these words, and return it."""
    try:
        return await eventually(lambda: next((text for text in texts() if words in text), None))
    except AssertionError:
        raise AssertionError(f"{words!r} is not in {texts()}") from None


async def show_the_filters(chat):
    """Discord shows AutoMod's rules only with Manage Server, which the invite lacks."""
    if chat.name == "discord":
        await chat.sim.grant(chat.sim.bot_role, discord.Permissions(manage_guild=True))
