"""Other tools' formats, dates as they are written, and whole folders."""

import json
import zipfile
from datetime import UTC, datetime
from itertools import permutations

import pytest

from adapters.exports import BadRow, read_export

RULE = "=" * 62
DISCORD_TEXT = f"""{RULE}
Guild: Allotments
Channel: Text / plots
{RULE}

[3/21/2025 9:00 AM] kim
Rain again.


[3/21/2025 9:02 AM] lee (pinned)
First line.

Second line.
[3/1/2020 1:00 PM] pasted

{{Attachments}}
https://example.org/a.png

{{Reactions}}
x (2)


{RULE}
Exported 2 message(s)
{RULE}
"""


def rows_of(folder, name, content, encoding="utf-8"):
    text = content if isinstance(content, str) else json.dumps(content)
    (folder / name).write_bytes(text.encode(encoding))
    return list(read_export(folder / name))


def zipped(folder, files):
    with zipfile.ZipFile(folder / "export.zip", "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content if isinstance(content, str) else json.dumps(content))
    return list(read_export(folder / "export.zip"))


def slack(number, text, **fields):
    return {"type": "message", "user": "U1", "ts": f"174000000{number}.0001", "text": text} | fields


def exporter(channel, *texts):
    author = {"name": "kim", "isBot": False}
    messages = [
        {"id": f"{channel}{n}", "content": t, "author": author} for n, t in enumerate(texts)
    ]
    return {"guild": {"name": "G"}, "channel": {"id": "9", "name": channel}, "messages": messages}


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("2025-01-20 9:04:05", "2025-01-20 09:04:05"),
        ("2025-01-20 3:04 PM", "2025-01-20 15:04"),
        ("2025-01-20 3:04\u202fp.m.", "2025-01-20 15:04"),
        ("2025/1/20 15:04", "2025-01-20 15:04"),
        ("2025-1-20", "2025-01-20"),
        ("20-Jan-25", "2025-01-20"),
        ("17-May-20 02:21 AM", "2020-05-17 02:21"),
        ("2025.01.20", "2025-01-20"),
        ("2025. 1. 20. 15:04", "2025-01-20 15:04"),
        ("2025年1月20日 15:04", "2025-01-20 15:04"),
        ("20.01.2025 15.04", "2025-01-20 15:04"),
        ("20/01/2025, 15:04", "2025-01-20 15:04"),
        ("January 20th, 2025 at 3:04 PM", "2025-01-20 15:04"),
        ("Mon Jan 20 2025 15:04:05 GMT-0500 (Eastern Standard Time)", "2025-01-20 20:04:05"),
        ("2025-01-20 15:04 UTC+2", "2025-01-20 13:04"),
        ("2025-01-20 15:04 GMT+5:30", "2025-01-20 09:34"),
        ("2025-01-20 15:04 PST", "2025-01-20 23:04"),
        ("1737385440000000", "2025-01-20 15:04"),
        ("20250120150400", "2025-01-20 15:04"),
    ],
)
def test_dates(tmp_path, written, meant):
    [row] = rows_of(tmp_path, "a.csv", f'date,text\n"{written}",hello\n')
    assert row.sent_at == datetime.fromisoformat(meant).replace(tzinfo=UTC)


@pytest.mark.parametrize(
    "written", ["yesterday", "15:04", "May 2025", "7", "2025-13-45", "31.31.25"]
)
def test_a_date_that_cannot_be_read_is_marked_and_never_guessed(tmp_path, written):
    rows = rows_of(tmp_path, "a.csv", f"date,text\n{written},hello\n,no date\n")
    assert [(row.sent_at, row.bad_date_at) for row in rows] == [(None, "line 2"), (None, None)]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_discord_chat_exporters_text(tmp_path, encoding, newline):
    first, second = rows_of(tmp_path, "a.txt", DISCORD_TEXT.replace("\n", newline), encoding)
    assert (first.author, first.channel, first.text) == ("kim", "plots", "Rain again.")
    assert (second.author, second.sent_at) == ("lee", datetime(2025, 3, 21, 9, 2, tzinfo=UTC))
    assert second.text == "First line.\n\nSecond line.\n[3/1/2020 1:00 PM] pasted"


def test_slacks_forwards_tables_and_nested_replies(tmp_path):
    table = {"type": "table", "rows": [[{"type": "raw_text", "text": cell} for cell in "ab"]]}
    root = slack(3, "root", thread_ts="1740000003.0001")
    replies = [root, slack(4, "reply", thread_ts=root["ts"])]
    messages = [
        slack(1, "", attachments=[{"is_share": True, "text": "passed on"}, {"text": "a preview"}]),
        slack(2, "notes", attachments=[{"blocks": [table]}]),
        root | {"slackdump_thread_replies": replies},
    ]
    rows = rows_of(tmp_path, "a.json", {"name": "plots", "messages": messages})
    assert [row.text for row in rows] == ["passed on", "notes\n\na | b", "root", "reply"]
    assert (rows[3].reply_to, rows[3].channel) == ("root", "plots")


def test_a_persons_post_through_an_app_is_theirs(tmp_path):
    users = [{"id": "U1", "name": "kim"}, {"id": "U2", "name": "robot", "is_bot": True}]
    day = [slack(1, "mine", bot_id="B1"), slack(2, "beep", bot_id="B2", user="U2")]
    rows = zipped(tmp_path, {"users.json": users, "plots/2025-02-19.json": day})
    assert [row.is_bot for row in rows] == [False, True]


def test_discords_data_package(tmp_path):
    post = {"ID": 5, "Timestamp": "2025-02-19 10:00:00", "Contents": "hello", "Attachments": ""}
    rows = zipped(
        tmp_path,
        {
            "Activity/analytics/events.json": '{"event_type": "opened the app"}',
            "Messages/index.json": {"1": "plots"},
            "Messages/c1/channel.json": {"id": "1", "name": "plots"},
            "Messages/c1/messages.json": [post],
            "Messages/c2/channel.json": {"id": "2"},
            "Messages/c2/messages.csv": "ID,Timestamp,Contents,Attachments\n6,2021-01-01,hi,\n",
            "Messages/c3/channel.json": {"id": "3"},
            "Messages/c3/messages.json": [],
        },
    )
    assert [(row.channel, row.text) for row in rows] == [("plots", "hello"), ("c2", "hi")]


@pytest.mark.parametrize("is_whole_account", [False, True])
def test_telegram(tmp_path, is_whole_account):
    post = {"type": "message", "from": "Kim", "from_id": "user1", "date_unixtime": "1740000000"}
    chat = {
        "name": "plots",
        "messages": [
            post | {"id": 1, "text": ["So ", {"type": "bold", "text": "much"}, " rain"]},
            post | {"id": 2, "text": "", "reply_to_message_id": 1, "poll": {"question": "Dig?"}},
            {"id": 3, "type": "service", "actor_id": "user1", "text": ""},
        ],
    }
    document = {"about": "x", "chats": {"list": [chat]}} if is_whole_account else chat
    first, poll, notice = rows_of(tmp_path, "result.json", document)
    assert (first.text, first.author, first.sent_at.year) == ("So much rain", "Kim", 2025)
    assert (poll.text, poll.reply_to, notice.is_notice) == ("Dig?", first.text, True)


@pytest.mark.parametrize("order", [*permutations(("name", "type", "messages"))], ids="-".join)
def test_a_chat_is_named_wherever_its_keys_stand(tmp_path, order):
    post = {"type": "message", "from_id": "user1", "text": "hello"}
    chat = {"name": "Lee", "type": "personal_chat", "messages": [post]}
    [row] = rows_of(tmp_path, "result.json", {key: chat[key] for key in order})
    assert (row.channel, row.is_direct) == ("Lee", True)


@pytest.mark.parametrize("sort_keys", [False, True])
def test_each_chat_of_a_telegram_account_is_a_channel(tmp_path, sort_keys):
    def chat(name, kind, *texts):
        messages = [{"type": "message", "from_id": "user1", "text": text} for text in texts]
        return {"name": name, "type": kind, "messages": messages}

    chats = [chat("plots", "private_group", "a", "b"), chat("empty", "private_group")]
    account = {
        "chats": {"list": [*chats, chat("Lee", "personal_chat", "c")]},
        "left_chats": {"list": [chat("seeds", "private_group", "d")]},
    }
    rows = rows_of(tmp_path, "result.json", json.dumps(account, sort_keys=sort_keys))
    assert [row.channel for row in rows] == ["plots", "plots", "Lee", "seeds"]
    assert [row.text for row in rows if row.is_direct] == ["c"]


def test_a_type_is_known_however_it_is_spelt(tmp_path):
    direct = exporter("Kim Ito", "hello")
    direct["channel"]["type"], direct["messages"][0]["type"] = "directTextChat ", "default"
    rows = zipped(tmp_path, {"a.json": direct, "b.json": [slack(1, "a &lt; b", type="Message")]})
    assert (rows[0].is_direct, rows[0].is_notice, rows[1].id) == (True, False, "1740000001.0001")


@pytest.mark.parametrize("separator", ",;\t")
def test_a_post_that_opens_with_a_quote_swallows_no_row(tmp_path, separator):
    lines = ["author,text", 'kim,"so they say', "lee,plain", 'max,a 6"']
    rows = rows_of(tmp_path, "a.csv", "\n".join(lines).replace(",", separator))
    assert [f"{row.author},{row.text}" for row in rows] == lines[1:]


def test_a_quoted_post_of_several_lines_stays_whole(tmp_path):
    rows = rows_of(tmp_path, "a.csv", 'author,text\nkim,"one, two\nthree, four"\nlee,five\n')
    assert [row.text for row in rows] == ["one, two\nthree, four", "five"]


@pytest.mark.parametrize("first", ["Hi", "Good morning all", "Well, hello", "A long first post"])
def test_one_column_with_no_header_loses_no_post(tmp_path, first):
    texts = [first, "The second post is here", "And a third"]
    assert [row.text for row in rows_of(tmp_path, "a.csv", "\n".join(texts))] == texts


def test_a_folder_of_channels_is_one_export(tmp_path):
    files = {
        "G - Text - plots [1].json": json.dumps(exporter("plots", "one", "two")),
        "G - Text - empty [2].json": json.dumps(exporter("empty")),
        "G - Text - seeds [3].csv": 'AuthorID,Author,Date,Content\n"1","kim","2025-1-1","three"\n',
        "more/G - Text - plots [4].txt": DISCORD_TEXT,
        "G - Text - shed [5].html": "<!DOCTYPE html><p>hello",
        "G - Text - plots [1].json_Files/message-1.txt": "an attachment",
        "notes.txt": "a note of my own",
    }
    for name, content in files.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(content)
    rows = list(read_export(tmp_path))
    [unread] = [row for row in rows if isinstance(row, BadRow)]
    assert "shed [5].html" in unread.problem and "JSON" in unread.problem
    channels = [row.channel for row in rows if row is not unread]
    assert channels == ["plots", "plots", "seeds", "plots", "plots"]


@pytest.mark.parametrize("earlier", ["previous", "original", "previous_message"])
def test_what_a_slack_post_said_before_an_edit_or_a_deletion_is_read(tmp_path, earlier):
    def change(number, subtype, of, before, after):
        record = slack(number, after, subtype=subtype, original_ts=slack(of, "")["ts"])
        return record | {earlier: {"text": before}, "editor_id": "U9"}

    day = [
        slack(1, "third"),
        change(3, "message_changed", 1, "first", "second"),
        change(4, "message_changed", 1, "second", "third"),
        change(5, "message_deleted", 2, "withdrawn", ""),
    ]
    rows = zipped(tmp_path, {"plots/2025-02-19.json": day})
    assert [(row.id[9], row.text) for row in rows] == [
        ("1", "third"),
        ("1", "first"),
        ("1", "second"),
        ("2", "withdrawn"),
    ]
    assert {(row.author, row.is_notice) for row in rows} == {("U1", False)}


def test_a_message_that_merged_exports_share_is_read_once(tmp_path):
    day = [slack(1, "again"), slack(2, "again")]
    rows = zipped(tmp_path, {"a/plots/2025-02-19.json": day, "b/plots/2025-02-19.json": day * 2})
    assert [row.id for row in rows] == [message["ts"] for message in day]


def test_without_ids_a_repeat_is_a_copy_only_in_another_file(tmp_path):
    head, line = "Author,Date,Content\n", "kim,2025-01-01 10:00,{}\n".format
    files = {
        "G - Text - plots [1] (before).csv": head + line("spam") * 2,
        "G - Text - plots [1] (later).csv": head + line("spam") * 2 + line("new"),
    }
    assert [row.text for row in zipped(tmp_path, files)] == ["spam", "spam", "new"]


@pytest.mark.parametrize(
    "opening",
    [
        "19/02/2025, 21:14 - ",
        "2/19/25, 9:14\u202fPM - ",
        "19.02.25, 21:14 - ",
        "19/2/2025 9:14 p.\xa0m. - ",
        "2025/02/19 21:14 - ",
        "19.02.2025, 21:14 – ",
        "19/02/2025,\xa021:14\xa0-\xa0",
        "[19/02/2025,\xa021:14:00]\xa0",
        "\x1b[32m19/02/2025, 21:14 - ",
        "[19/02/2025, 21:14:00] ",
        "\u200e[2/19/25, 9:14:00\u202fPM] ",
    ],
)
@pytest.mark.parametrize("is_zipped", [False, True])
def test_whatsapp(tmp_path, opening, is_zipped):
    posts = ["Kim added Lee", "Kim Ito: Note: rain", "+44 20 7946 0000: One.\n\nTwo: 1 - 2"]
    chat = "".join(f"{opening}{post}\r\n" for post in posts)
    rows = zipped(tmp_path, {"_chat.txt": chat}) if is_zipped else rows_of(tmp_path, "a.txt", chat)
    assert [f"{row.author}: {row.text}".removeprefix(": ") for row in rows] == posts
    assert {row.sent_at for row in rows} == {datetime(2025, 2, 19, 21, 14, tzinfo=UTC)}


def test_a_conversation_named_after_a_person_is_marked(tmp_path):
    direct = exporter("Kim Ito", "hello")
    direct["channel"]["type"] = "DirectTextChat"
    telegram = {"name": "Lee", "type": "personal_chat"}
    files = {
        "a.json": direct,
        "b.json": telegram | {"messages": [{"type": "message", "from_id": "u", "text": "hi"}]},
        "c.txt": DISCORD_TEXT.replace("Allotments", "Direct Messages").replace("plots", "Max"),
        "Direct Messages - Private - Ola [7].csv": "Author,Content\nola,hello\n",
        "Chat with Pat.txt": "19/02/2025, 21:14 - Pat: hello",
        "d.json": {"name": "mpdm-kim--lee-1", "messages": [slack(1, "hello")]},
        "e.json": exporter("plots", "hello"),
    }
    rows = zipped(tmp_path, files)
    assert len({row.channel for row in rows}) == len(files)
    assert [row.channel for row in rows if not row.is_direct] == ["plots"]
