"""Plays a script of posts through a chat, with the bot's clock at each post's time."""

import json
import re
from dataclasses import replace
from datetime import datetime, timedelta

from core import clock
from tests.support.rows import set_channels


async def play(chat, bot, monkeypatch, path):
    """Returns its lines, and its members and channels by name. The last post is sent now."""
    lines = [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]
    members = {name: await chat.add_member(name) for name in _each(lines, "author")}
    channels = {name: await chat.add_channel(name) for name in _each(lines, "channel")}
    watched = [chat.id_of(channel) for channel in channels.values()]
    await bot.database.write(set_channels, chat.community, chat.id_of(chat.review), watched)

    class Earlier(datetime):
        @classmethod
        def now(cls, zone):
            return datetime.now(zone) - behind

    def mention(typed):
        return f"<@{chat.id_of(members[typed[1]])}>" if typed[1] in members else typed[0]

    hear, posts = bot.on_message, {}
    behind, end = timedelta(), datetime.fromisoformat(lines[-1]["sent_at"])
    with monkeypatch.context() as patch:
        patch.setattr(clock, "datetime", Earlier)
        # Neither stand-in can date a post.
        patch.setitem(vars(bot), "on_message", lambda it: hear(replace(it, sent_at=clock.now())))
        for line in lines:
            behind = end - datetime.fromisoformat(line["sent_at"])
            line["text"] = re.sub(r"@(\w+)", mention, line["text"])
            answered = posts.get(line.get("reply_to"))
            post = await chat.post(
                members[line["author"]], channels[line["channel"]], line["text"], reply_to=answered
            )
            # A Slack thread has one root, however deep a reply is.
            posts[line["id"]] = answered if answered and chat.name == "slack" else post
            if line["expect"] != "none":
                await bot.idle()
    await bot.idle()
    return lines, members, channels


def _each(lines, key):
    return dict.fromkeys(line[key] for line in lines)
