import json
import zipfile

import pytest

from adapters.exports import read_export
from core.errors import InputError


def message(ts, text, **fields):
    return {"type": "message", "ts": f"1738317600.{ts:06}", "user": "U1", "text": text} | fields


FILES = {
    "users.json": [{"id": "U1", "name": "zoe", "profile": {"display_name": "Zoë"}}],
    "channels.json": [{"id": "C1", "name": "général"}],
    "général/2025-02-01.json": [message(3, "no", user="U2", thread_ts="1738317600.000001")],
    "général/2025-01-31.json": [
        message(1, "a &lt; b &amp;amp; c", thread_ts="1738317600.000001"),
        message(2, "<@U1> has joined the channel", subtype="channel_join"),
    ],
    "random/2025-01-31.json": [message(1, "beep", bot_id="B1", user="U9")],
}


def write_zip(folder, files=FILES, top=""):
    with zipfile.ZipFile(folder / "export.zip", "w") as archive:
        for name, content in files.items():
            archive.writestr(
                top + name, content if isinstance(content, str) else json.dumps(content)
            )
            archive.writestr(f"__MACOSX/{top}{name}", b"\0\5litter")
    return folder / "export.zip"


def test_messages_come_by_channel_and_day(tmp_path):
    first, join, answer, bot = read_export(write_zip(tmp_path))
    assert (first.id, first.channel, first.author) == ("1738317600.000001", "général", "Zoë")
    assert (first.text, first.reply_to, first.sent_at.year) == ("a < b &amp; c", None, 2025)
    assert (answer.author, answer.reply_to) == ("U2", first.text)
    assert [row.is_notice for row in (first, join)] == [False, True]
    assert [row.is_bot for row in (first, bot)] == [False, True]


def test_nested_and_unpacked_exports_read_the_same(tmp_path):
    expected = list(read_export(write_zip(tmp_path)))
    nested = write_zip(tmp_path, top="Team export/")
    with zipfile.ZipFile(nested) as archive:
        archive.extractall(tmp_path / "unpacked")
    for path in (nested, tmp_path / "unpacked", tmp_path / "unpacked" / "Team export"):
        assert list(read_export(path)) == expected


def test_one_days_file_can_be_read_alone(tmp_path):
    (tmp_path / "day.json").write_text(json.dumps(FILES["général/2025-01-31.json"]))
    first, join = read_export(tmp_path / "day.json")
    assert (first.text, join.is_notice) == ("a < b &amp; c", True)


@pytest.mark.parametrize("content", ["[{broken", "{}", "", "[3]"])
def test_a_broken_day_does_not_stop_the_rest(tmp_path, content):
    bad, *rows = read_export(write_zip(tmp_path, FILES | {"a/2025-01-01.json": content}))
    assert bad.problem.startswith("'a/2025-01-01.json'")
    assert len(rows) == 4


def test_a_zip_that_unpacks_too_large_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr("adapters.exports.formats.MAX_UNPACKED_BYTES", 100)
    with pytest.raises(InputError, match="unpacks to over"):
        read_export(write_zip(tmp_path))


def test_other_zips_and_folders_are_refused(tmp_path):
    for path in (write_zip(tmp_path, {"notes.txt": "hello"}), tmp_path):
        with pytest.raises(InputError, match="not a Slack export"):
            read_export(path)


def test_neither_a_names_capitals_nor_a_comment_changes_what_is_read(tmp_path):
    expected = list(read_export(write_zip(tmp_path)))
    files = {
        name.replace(".json", ".JSON"): f"// Checked.\n{json.dumps(content)}"
        for name, content in FILES.items()
    }
    assert list(read_export(write_zip(tmp_path, files))) == expected
