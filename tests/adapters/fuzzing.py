"""Spoilt input. `python -m tests.adapters.fuzzing KIND MINUTES` keeps trying them."""

import copy
import json
import random
import resource
import sys
import tempfile
import time
import traceback
import zipfile
from contextlib import suppress
from pathlib import Path
from unittest import mock

import discord

from adapters.discord.translate import to_message
from adapters.exports import Row, read_export
from adapters.slack.messages import read_message
from core.chat.message import Community
from core.errors import InputError
from core.text.mentions import readable
from tests.adapters.exports.test_as_people_have_them import DISCORD_TEXT, exporter, slack

TEXTS = ["", " ", "\0", "\ud83d", "é" * 300, "<@U1|", "&amp;", "1e999", "nan", "-1", "9" * 30]
TEXTS += ["31/12/99", "2025-01-20 15:04 UTC+99", "0001-01-01T00:00+23:59", "²/²/²²", '"', "a\r\nb"]
ANYTHING = [*TEXTS, None, True, 0, 1.5, 10**30, [], {}, [None], [[]], [{}], {"text": {}}]
TABLE = {
    "type": "table",
    "rows": [[{"type": "raw_text", "text": "a"}, {"elements": [{"text": "b"}]}]],
}
SLACK_POST = slack(1, "a &lt; b", thread_ts="1740000000.1", edited={"ts": "1740000002.1"}) | {
    "attachments": [{"is_share": True, "text": "c", "blocks": [TABLE]}, {"title": "d"}],
    "files": [{"name": "a.txt", "size": 1, "url_private": "e"}],
    "slackdump_thread_replies": [slack(2, "f")],
}
FILE = {"id": "5", "filename": "a", "size": 9, "url": "b", "proxy_url": "c", "description": "d"}
FORWARD = {"type": 0, "content": "e", "attachments": [FILE], "edited_timestamp": None}
FORWARD |= {"timestamp": "2025-01-01T00:00:00+00:00"}
FORWARD["embeds"] = [{"title": "f", "fields": [{"name": "g", "value": "h"}]}]
DISCORD_POST = FORWARD | {
    "id": "1000000000000000000",
    "channel_id": "2",
    "author": {"id": "3", "username": "kim", "discriminator": "0", "avatar": None},
    "message_reference": {"type": 1, "message_id": "3", "channel_id": "4"},
    "message_snapshots": [{"message": FORWARD}],
    "poll": {"question": {"text": "i"}, "answers": [{"answer_id": 1, "poll_media": {"text": "j"}}]}
    | {"expiry": "2030-01-01T00:00:00+00:00", "allow_multiselect": False},
}
TELEGRAM_POST = {
    "type": "message",
    "from_id": "u",
    "date": "2025-01-01",
    "text": ["a", {"text": "b"}],
}
DOCUMENTS = [
    [SLACK_POST],
    [DISCORD_POST],
    exporter("plots", "one", "two"),
    {"name": "plots", "messages": [TELEGRAM_POST]},
    [{"text": "a b", "date": "20/01/2025 3:04 PM", "author": {"name": "kim"}, "id": 1}],
]
TABLES = [
    DISCORD_TEXT,
    'Title\n\ndate;author;text\n1/2/25;kim;"a; b\nc"\n2025.1.2;lee;d e\n',
    "a\nb, c",
]


def spoilt(value, chance, values=ANYTHING):
    """The value with a few of its parts left out or replaced."""
    if chance.random() < 0.06 and (values is ANYTHING or isinstance(value, str)):
        return copy.deepcopy(chance.choice(values))
    if isinstance(value, dict):
        kept = (item for item in value.items() if chance.random() > 0.04)
        return {key: spoilt(each, chance, values) for key, each in kept}
    return [spoilt(each, chance, values) for each in value] if isinstance(value, list) else value


def bent(content, chance):
    for _ in range(chance.choice([0, 0, 1, 4])):
        at = chance.randrange(len(content) + 1)
        filler = chance.choice([chance.randbytes(2), chance.choice(TEXTS).encode(errors="ignore")])
        content = content[:at] + filler + content[at + chance.choice([0, 1, 9, 10**6]) :]
    return content


def try_export(chance, folder):
    if chance.random() < 0.6:
        name, text = "2025-01-20.json", json.dumps(spoilt(chance.choice(DOCUMENTS), chance))
    else:
        name, text = chance.choice(["a.csv", "a.txt"]), chance.choice(TABLES)
    encoding = chance.choice(["utf-8", "utf-8", "utf-8-sig", "utf-16", "cp1252"])
    file, content = folder / name, bent(text.encode(encoding, "replace"), chance)
    file.write_bytes(content)
    if chance.random() < 0.25:
        with zipfile.ZipFile(file := folder / "a.zip", "w", zipfile.ZIP_DEFLATED) as archive:
            archive.writestr(f"plots/{chance.choice([name, 'b' + name])}", content)
        file.write_bytes(bent(file.read_bytes(), chance))
    with suppress(InputError):
        for row in read_export(file):
            if isinstance(row, Row):
                f"{row.text}{row.author}{row.channel}{row.key}".encode()
                assert row.sent_at is None or 1970 < row.sent_at.year <= 2100


def try_slack(chance, _folder):
    """Slack always sends a post's own times."""
    always = {key: SLACK_POST[key] for key in ("ts", "edited")}
    payload = spoilt(SLACK_POST, chance, [*TEXTS, None]) | always
    message = read_message(Community("slack", "T"), "C", payload)
    assert isinstance(readable(message.text, {}), str)


def try_discord(chance, _folder):
    try:
        payload = spoilt(DISCORD_POST, chance, [*TEXTS, None])
        message = discord.Message(state=_STATE, channel=_CHANNEL, data=payload)
        str(message.created_at), message.author.display_name, message.content.strip()
    except Exception:
        # What discord.py cannot read never reaches us.
        return
    assert isinstance(readable(to_message(message, 1, _CHANNEL).text, {}), str)


_STATE = discord.Client(intents=discord.Intents.none(), max_messages=None)._connection
_CHANNEL = mock.NonCallableMock(spec=["id"], id=2)
TRIALS = {"exports": try_export, "slack": try_slack, "discord": try_discord}

if __name__ == "__main__":
    resource.setrlimit(resource.RLIMIT_AS, (2**31, 2**31))
    trial, end = TRIALS[sys.argv[1]], time.monotonic() + 60 * float(sys.argv[2])
    seed, faults = 0, set()
    with tempfile.TemporaryDirectory() as scratch:
        while time.monotonic() < end:
            try:
                trial(random.Random(seed := seed + 1), Path(scratch))
            except Exception as error:
                place = (type(error), *traceback.extract_tb(error.__traceback__)[-1][:2])
                if place not in faults:
                    faults.add(place)
                    print(f"Seed {seed}:", traceback.format_exc(limit=-3), flush=True)
    print(f"{seed:,} inputs, {len(faults)} kinds of fault.")
