import json
from datetime import UTC, datetime

import pytest

from adapters.exports import BadRow, read_export
from core.errors import InputError

RECORDS = [
    {"id": 7, "text": "café", "user": {"name": "zoe"}, "channel": "news", "ts": 1738317600},
    {"id": 8, "text": "yes", "channel": "news", "reply_to": 7, "is_bot": True},
]


def read(folder, content, name="chat.json", encoding="utf-8", **options):
    (folder / name).write_text(content, encoding=encoding)
    return list(read_export(folder / name, **options))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("chat.jsonl", "\n\n".join(map(json.dumps, RECORDS))),
        ("chat.json", "\n".join(map(json.dumps, RECORDS))),
        ("chat.json", "\n".join(json.dumps(record, indent=2) for record in RECORDS)),
        ("chat.json", json.dumps(RECORDS, ensure_ascii=False)),
        ("chat.jsonl", json.dumps(RECORDS)),
        ("chat.txt", json.dumps(RECORDS, indent=2)),
        ("chat.json", json.dumps({"count": 2, "messages": RECORDS})),
        ("chat.json", f"```json\n{json.dumps({'messages': RECORDS}, indent=2)}\n```\n"),
        ("chat.txt", f'```\n// The "news\n{json.dumps(RECORDS, indent=2)}\n```'),
        ("chat.json", json.dumps(RECORDS).replace("}", ", }").replace("]", ",]")),
        ("chat.json", json.dumps(RECORDS, indent=2).replace("}\n]", "}, // last\n\n]")),
        (
            "chat.jsonl",
            f"```jsonl\n// news\n{json.dumps(RECORDS[0])}\n{json.dumps(RECORDS[1])[:-1]},}}\n```",
        ),
    ],
)
def test_every_layout_gives_the_same_rows(tmp_path, name, content, encoding):
    first, second = read(tmp_path, content, name, encoding)
    assert (first.id, first.text, first.author, first.channel) == ("7", "café", "zoe", "news")
    assert first.sent_at == datetime(2025, 1, 31, 10, tzinfo=UTC)
    assert (second.reply_to, second.is_bot, first.is_bot) == ("café", True, False)


@pytest.mark.parametrize("indent", [None, 1])
def test_a_post_keeps_what_looks_like_a_slip_in_the_json(tmp_path, indent):
    texts = ['"[a, ] \\", // b,}', "```json", "so,", "x, ] // " * 10_000 + "y"]
    for count in (3, 4):
        rows = read(tmp_path, json.dumps(texts[:count], indent=indent))
        assert [row.text for row in rows] == texts[:count]


@pytest.mark.parametrize("ending", [",", ",\n```", ",\n// ]", ",,\n]", ',\n"two\n```', "\n2\n]"])
def test_a_broken_document_is_never_mended(tmp_path, ending):
    first, bad = read(tmp_path, f'```json\n[\n"one"{ending}')
    assert first.text == "one" and "broken or cut off" in bad.problem


def test_an_array_of_strings(tmp_path):
    assert [row.text for row in read(tmp_path, '["one", "two"]')] == ["one", "two"]


def test_bad_lines_are_reported_and_passed(tmp_path):
    lines = ["{oops", '{"id": "a"}', '{"text": [1]}', "3", "[" * 5000, '{"text": "last"}']
    *bad, last = read(tmp_path, "\n".join(lines), "chat.jsonl")
    assert [row.problem.partition(":")[0] for row in bad] == [f"line {n}" for n in range(1, 6)]
    assert (bad[1].id, last.id, last.text) == ("a", "6", "last")


@pytest.mark.parametrize("indent", [None, 0])
def test_a_cut_off_document_keeps_what_came_before(tmp_path, indent):
    content = json.dumps(RECORDS, indent=indent)[:-12]
    first, bad = read(tmp_path, content)
    assert first.text == "café"
    assert bad.problem.startswith(f"line {len(content.splitlines())}: the JSON is broken")


@pytest.mark.parametrize("layout", ["{}\n{}", "[{},{}]"])
@pytest.mark.parametrize("escape", [r"\ud83d", r"\ude00", r"\u0000"])
def test_half_an_emoji_costs_no_message(tmp_path, layout, escape):
    first, second = read(tmp_path, layout.format(f'{{"text": "a {escape} b"}}', json.dumps("👍")))
    assert first.text.replace("?", "").split() == ["a", "b"]
    assert second.text == "👍"


@pytest.mark.parametrize("padding", [0, *range(2**16 - 32, 2**16 - 18, 3)])
def test_the_nan_of_an_empty_cell_costs_no_message_wherever_it_falls(tmp_path, padding):
    records = [{"text": "a" * padding, "reply_to": float("nan")}, {"text": 'I wrote "x": NaN'}]
    rows = read(tmp_path, json.dumps(records))
    assert [row.text for row in rows] == [record["text"] for record in records]


def test_deep_nesting_is_refused(tmp_path):
    with pytest.raises(InputError, match="nested over 100"):
        read(tmp_path, "[" * 100_000)


def test_an_oversized_record_is_not_read(tmp_path, monkeypatch):
    monkeypatch.setattr("adapters.exports.json_stream.MAX_RECORD_CHARACTERS", 50)
    _, bad = read(tmp_path, json.dumps(["short", "long" * 20], indent=1))
    assert "line 3: a record is over 50 characters" in bad.problem


def test_the_text_key_can_be_named(tmp_path):
    content = '[{"text": "a", "body": "b"}]'
    with pytest.raises(InputError, match="--column"):
        read(tmp_path, content)
    assert read(tmp_path, content, column="body")[0].text == "b"


def discord_message(message_id, content, **fields):
    author = {"id": "5", "name": "zoe", "nickname": "Zoë", "isBot": False}
    stamp = "2025-01-31T12:00:00.000+02:00"
    message = {"id": message_id, "type": "Default", "timestamp": stamp, "content": content}
    return message | {"author": author} | fields


def test_discord_chat_exporter(tmp_path):
    messages = [
        discord_message("1", "first"),
        discord_message("2", "no", type="Reply", reference={"messageId": "1"}),
        discord_message("3", "Pinned a message.", type="ChannelPinnedMessage"),
        discord_message("4", "beep", author={"name": "helper", "isBot": True}),
        discord_message("5", "look", forwardedMessage={"content": "passed on"}),
        discord_message("6", None),
    ]
    export = {"guild": {"id": "9"}, "channel": {"id": "8", "name": "news"}, "messages": messages}
    first, answer, pin, bot, forward, bad = read(tmp_path, json.dumps(export))
    assert (first.channel, first.author, first.sent_at.hour) == ("news", "Zoë", 10)
    assert (answer.reply_to, answer.is_notice, pin.is_notice) == ("first", False, True)
    assert (bot.author, bot.is_bot) == ("helper", True)
    assert forward.text == "look\n\npassed on"
    assert isinstance(bad, BadRow)
