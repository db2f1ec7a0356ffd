import csv
from datetime import UTC, datetime

import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st

from adapters.exports import BadRow, read_export
from adapters.exports.text import _warn_once
from core.errors import InputError

TEXTS = ["Taxes, again? It’s a café debate", 'He said "no"\nand left', "plain; words"]
TABLE = (
    "id,author,text\n"
    '1,Zoë,"Taxes, again? It’s a café debate"\n'
    '2,Bob,"He said ""no""\nand left"\n'
    '3,Ann,"plain; words"\n'
)


def read(folder, content, name="chat.csv", **options):
    path = folder / name
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return list(read_export(path, **options))


def separated(separator):
    return TABLE.replace(",", separator).replace(f"Taxes{separator}", "Taxes,")


SAVED_AS = {
    "semicolons": separated(";"),
    "tabs": separated("\t"),
    "bars": separated("|"),
    "padded": separated(", "),
    "separator hint": "sep=;\n" + separated(";"),
    "windows line ends": TABLE.replace("\n", "\r\n"),
    "old mac line ends": TABLE.replace("\n", "\r"),
    "code fence": f"```csv\n{TABLE}```\n",
    "full-width header": TABLE.replace("author", "ａｕｔｈｏｒ"),
    "title": "Messages,,\nExported today\n\n" + TABLE,
    "empty rows": TABLE.replace("3,Ann", "\n,,\n3,Ann") + "\n\n",
    "header case": TABLE.replace("id,author,text", "ID, Author ,Message Text"),
    "unknown text name": TABLE.replace("text", "utterance"),
    "repeated header": TABLE.replace("3,Ann", "id,author,text\n3,Ann"),
    **{name: TABLE.encode(name) for name in ("utf-8-sig", "utf-16", "utf-16-le", "cp1252")},
}


@pytest.mark.parametrize("way", SAVED_AS)
def test_a_table_reads_the_same_however_it_was_saved(tmp_path, way):
    rows = read(tmp_path, SAVED_AS[way])
    assert [row.text for row in rows] == TEXTS
    assert rows == read(tmp_path, TABLE)


def test_a_spreadsheets_unicode_text_is_a_table(tmp_path):
    assert read(tmp_path, separated("\t").encode("utf-16"), "chat.txt") == read(tmp_path, TABLE)


def test_discord_chat_exporter_csv(tmp_path):
    [row] = read(
        tmp_path,
        "AuthorID,Author,Date,Content,Attachments,Reactions\n"
        '"55","zoe","2025-01-31T12:00:00.0000000+02:00","hello","",""\n',
    )
    assert (row.id, row.author, row.text) == ("1", "zoe", "hello")
    assert row.sent_at == datetime(2025, 1, 31, 10, tzinfo=UTC)


@pytest.mark.parametrize(
    "written",
    [
        "20/01/2025 10:30:00",
        "1/20/25 10:30 AM",
        "20.01.2025 10:30",
        "20 Jan 2025 10:30",
        "January 20, 2025 10:30 am",
        "Mon Jan 20 12:30:00 +0200 2025",
        "45677.4375",
        "1737369000000",
    ],
)
def test_a_time_reads_the_same_however_it_was_written(tmp_path, written):
    [row] = read(tmp_path, f"date;text\n{written};hi\n")
    assert row.sent_at == datetime(2025, 1, 20, 10, 30, tzinfo=UTC)


@pytest.mark.parametrize(("later", "month"), [("13/02/2024", 2), ("01/13/2024", 1)])
def test_a_later_date_settles_whether_the_day_comes_first(tmp_path, later, month):
    rows = read(tmp_path, "date,text\n" + "01/02/2024,hi\n" * 1100 + f"{later},hi\n")
    assert rows[0].sent_at.month == rows[-1].sent_at.month == month


def test_an_ambiguous_date_is_left_out_with_a_warning(tmp_path, caplog):
    rows = read(tmp_path, "date,text\n01/01/2024,hi\n01/02/2024,hi\n31/31/2024,hi\nMay,hi\n")
    assert [row.sent_at for row in rows] == [datetime(2024, 1, 1, tzinfo=UTC), None, None, None]
    [warning] = caplog.messages
    assert "line 3" in warning


@pytest.mark.parametrize(
    "above", ["Report,,\n,,\n", "# Exported: today\n# By: us\n", "sep=,\n", "Who,What,\n", ""]
)
@pytest.mark.parametrize("names", ["respondent,age,answer", ",age,answer"])
def test_a_header_of_unknown_names_is_found_under_a_title(tmp_path, above, names):
    rows = read(tmp_path, f'{above}{names}\nr1,30,"yes, I do"\nr2,31,not at all\n')
    assert [row.text for row in rows] == ["yes, I do", "not at all"]


def test_a_header_of_unknown_names_may_have_spaces_after_its_commas(tmp_path):
    rows = read(tmp_path, 'respondent, age, answer\nr1, 30, "yes, I do"\nr2, 31, not at all\n')
    assert [row.text for row in rows] == ["yes, I do", "not at all"]


def test_sentences_with_as_many_commas_each_are_no_table(tmp_path):
    texts = ["Well, if you ask me, no", "Yes, yes, and yes", "One, two, three"]
    assert [row.text for row in read(tmp_path, "\n".join(texts))] == texts


@pytest.mark.parametrize("written", ["107.0", "1.07E+02", "１０７"])
def test_a_reply_finds_its_post_however_the_id_was_written(tmp_path, written):
    rows = read(tmp_path, f"id,text,reply_to\n107,first,\n108,second,{written}\n")
    assert rows[1].reply_to == "first"


def test_a_rounded_id_pairs_no_reply_with_the_wrong_post(tmp_path):
    rows = read(tmp_path, "id,text,reply_to\n#,a,\n#,b,\n#,c,#\n".replace("#", "1.23457E+18"))
    assert [(row.text, row.reply_to) for row in rows] == [("a", None), ("b", None), ("c", None)]


@pytest.mark.parametrize("later", ["cafe\u0301", "CAFÉ", "ｃａｆé"])
def test_a_channel_is_one_however_its_name_was_typed(tmp_path, later):
    rows = read(tmp_path, f"id,channel,text,reply_to\n1,café,first,\n2,{later},second,1\n")
    assert [(row.channel, row.reply_to) for row in rows] == [("café", None), ("café", "first")]


def test_a_logs_colour_codes_are_not_part_of_the_message(tmp_path):
    assert read(tmp_path, "\x1b[1;32mhello\x1b[0m there\n", "chat.log")[0].text == "hello there"


@pytest.mark.parametrize(
    "content",
    [
        "text,message\na,b\n",
        "ask,say\na b,c d\n",
        "name,age\nAnn,3\n",
        "content,comment\nvideo,what a thing to say\n",
        "content,remark\nshort video,what a thing to say\n",
        "title,body\nThe new bypass,I am for it\nThe new bypass,I am against it\n",
    ],
)
def test_an_unclear_text_column_is_asked_for(tmp_path, content):
    with pytest.raises(InputError, match="--column"):
        read(tmp_path, content)


@pytest.mark.parametrize("names", ["title,body", "Subject,Message", "title,selftext"])
def test_a_title_is_read_with_its_post(tmp_path, names):
    rows = read(tmp_path, f"{names}\nThe new bypass,I am for it\nJust a title,\n,Just a post\n")
    assert [row.text for row in rows] == [
        "The new bypass\n\nI am for it",
        "Just a title",
        "Just a post",
    ]


def test_a_known_name_over_numbers_is_not_the_text(tmp_path):
    assert read(tmp_path, "message,comment\n17,hello\n")[0].text == "hello"


def test_the_column_can_be_named(tmp_path):
    assert read(tmp_path, "text,Reply\na,b\n", column="reply")[0].text == "b"
    with pytest.raises(InputError, match="no column 'other'"):
        read(tmp_path, TABLE, column="other")


@pytest.mark.parametrize("kinds", [("user", "bot"), ("message", "message")])
def test_a_value_is_not_taken_for_the_header(tmp_path, kinds):
    rows = read(tmp_path, "role,utterance\n{},hello there\n{},good day\n".format(*kinds))
    assert [row.text for row in rows] == ["hello there", "good day"]


def test_one_column_needs_no_quotes(tmp_path):
    rows = read(tmp_path, 'text\nyes, and no\n"Quoted" she said\n')
    assert [row.text for row in rows] == ["yes, and no", '"Quoted" she said']


def test_commas_in_sentences_do_not_make_a_header(tmp_path):
    rows = read(tmp_path, "utterance\nyes, and no\nwell, maybe so\n")
    assert [row.text for row in rows] == ["yes, and no", "well, maybe so"]


def test_a_bad_row_costs_only_its_own_line(tmp_path):
    rows = read(tmp_path, 'id,text\n1,"open\n2,two\n3,a,b\n4\n5,"five"\n')
    assert [getattr(row, "text", None) or row.problem for row in rows] == [
        '"open',
        "two",
        "line 4: 3 cells under 2 column names",
        "line 5: 'text' is missing",
        "five",
    ]


def test_plain_text_is_a_message_a_line(tmp_path):
    rows = read(tmp_path, "[10:30] one, two\r\n\r\ntime, date\n", "chat.txt")
    assert [(row.id, row.text) for row in rows] == [("1", "[10:30] one, two"), ("2", "time, date")]


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("Привет, как дела? Сегодня мы обсуждаем налоги и выборы.", "cp1251"),
        ("今日は税金と選挙について話しましょう。", "cp932"),
        ("今天我们讨论税收和选举。", "gb18030"),
        ("I’m going home", "cp1252"),
        ("They’re late and I’d rather not wait", "cp1252"),
        ("I’m waiting…………", "cp1252"),
        ("Über die Größe der Steuern müssen wir reden.", "cp1252"),
    ],
)
@pytest.mark.parametrize("english", [0, 40])
def test_older_encodings(tmp_path, text, encoding, english):
    texts = [text, *["the meeting has moved to the other hall"] * english]
    rows = read(tmp_path, "\n".join(texts).encode(encoding), "chat.txt")
    assert [row.text for row in rows] == texts


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
@pytest.mark.parametrize("text", ["It’s late", "Zoë’s café 👍"])
def test_a_damaged_byte_in_utf8_costs_only_its_own_character(tmp_path, text, encoding):
    rows = read(tmp_path, text.encode(encoding) + b"\nna\xefve", "chat.txt")
    assert [row.text for row in rows] == [text, "na\ufffdve"]


@pytest.mark.parametrize("line", ["plain words", "\x1b[1mbold\x1b[0m words\x0c"])
def test_utf8_that_begins_with_a_megabyte_of_ascii(tmp_path, line):
    rows = read(tmp_path, f"{line * 4000}\n" * 25 + "It’s 👍", "chat.txt")
    assert rows[-1].text == "It’s 👍"


def test_a_guessed_encoding_is_named(tmp_path, caplog):
    _warn_once.cache_clear()
    read(tmp_path, "It’s late\n".encode("cp1252"), "chat.txt")
    assert caplog.messages == ["A file is not valid UTF-8, and is read as Windows-1252."]


def test_a_message_over_the_limit_is_a_bad_row(tmp_path):
    rows = read(tmp_path, f"{'a' * 100_000}\n{'a' * 100_001}\nlast\n", "chat.txt")
    assert rows[1] == BadRow("line 2", "the message is over 100,000 characters", "2")
    assert [len(rows[0].text), rows[2].text] == [100_000, "last"]


@seed(1)
@settings(max_examples=60, deadline=None, database=None)
@given(st.lists(st.text('ab ,;\t|"\né👍'), min_size=1, max_size=5), st.sampled_from(",;\t|"))
def test_any_written_table_is_read_back(tmp_path_factory, texts, separator):
    path = tmp_path_factory.getbasetemp() / "written.csv"
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, delimiter=separator).writerows([("id", "text"), *enumerate(texts)])
    assert [row.text for row in read_export(path)] == [text.strip() for text in texts]
