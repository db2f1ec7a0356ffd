import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st

from adapters.exports import Row, read_export
from core.errors import InputError

LINE = '{"id": "same", "text": "hello"}\n'


def test_keys_are_unique_and_survive_growth(tmp_path):
    path = tmp_path / "chat.jsonl"
    path.write_text(LINE * 2)
    before = read_export(path)
    keys = [row.key for row in before]
    assert [row.key for row in before] == keys
    path.write_text(LINE.replace("hello", "edited") + LINE * 3)
    after = read_export(path)
    assert after.name == before.name
    assert [row.key for row in after][1:3] == keys
    assert len({row.key for row in after}) == 4


def test_a_name_belongs_to_one_file_however_it_is_reached(tmp_path, monkeypatch):
    (tmp_path / "other").mkdir()
    for path in (tmp_path / "chat.jsonl", tmp_path / "other" / "chat.jsonl"):
        path.write_text(LINE)
    monkeypatch.chdir(tmp_path)
    name = read_export(tmp_path / "chat.jsonl").name
    assert read_export(path.relative_to(tmp_path).parent / ".." / "chat.jsonl").name == name
    assert read_export(path).name != name


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("missing.txt", None, "No such file"),
        ("empty.csv", b" \n", "empty"),
        ("header.csv", b"id,text\n", "no messages"),
        ("empty.json", b"[]", "no messages"),
        ("broken.json", b"{oops", "not valid JSON"),
        ("settings.json", b'{"name": "x", "version": "1"}', "--column"),
        ("picture.txt", b"\x89PNG\r\n\x1a\n" + bytes(range(256)) * 4, "not a file of messages"),
        ("zeros.txt", bytes(400), "not a file of messages"),
        ("page.html", b"<!DOCTYPE html><p>hello", "not a file of messages"),
        ("cut.zip", b"PK\x03\x04 and no more", "damaged"),
        ("script.py", b"print(1)\n", "unrecognised"),
    ],
)
def test_a_file_without_messages_is_refused_in_one_line(tmp_path, name, content, cause):
    if content is not None:
        (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=f"^Cannot scan .*{name}': .*{cause}.*$"):
        read_export(tmp_path / name)


@pytest.mark.parametrize("scanned", ["2025-01-31.json", "."])
def test_a_file_or_folder_past_the_size_limit_is_refused_unread(tmp_path, scanned):
    with (tmp_path / "2025-01-31.json").open("wb") as sparse:
        sparse.truncate(20 * 2**30 + 1)
    try:
        with pytest.raises(InputError, match="over 20 GiB"):
            read_export(tmp_path / scanned)
    finally:
        (tmp_path / "2025-01-31.json").unlink()


PIECES = [*'{}[],:;"\n\r\t1a \0', '"text"', "text", '"id"', '"messages"', "null", "1e999", "é"]
contents = st.binary() | st.lists(st.sampled_from(PIECES)).map("".join).map(str.encode)


@seed(1)
@settings(max_examples=300, deadline=None, database=None)
@given(contents, st.sampled_from(["csv", "json", "jsonl", "txt"]))
def test_any_file_gives_rows_or_one_line(tmp_path_factory, content, suffix):
    path = tmp_path_factory.getbasetemp() / f"any.{suffix}"
    path.write_bytes(content)
    try:
        export = read_export(path)
    except InputError as error:
        assert len(str(error).splitlines()) == 1
    else:
        keys = [row.key for row in export if isinstance(row, Row)]
        assert len(set(keys)) == len(keys) > 0
