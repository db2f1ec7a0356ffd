import json

import pytest

from bot.research.items import read_items

ROWS = [
    {"id": 1, "text": "Taxes rose", "comment": "too short", "label": "Biased ", "lean": 0.5},
    {"id": 2, "text": "Did they?", "reply_to": 1},
]
LINES = "\n".join(map(json.dumps, ROWS))


@pytest.mark.parametrize(
    "content",
    [LINES.encode("utf-16"), f"```jsonl\n{LINES}\n```".encode(), json.dumps(ROWS).encode()],
)
def test_labels_are_kept_however_the_file_was_saved(tmp_path, content):
    (tmp_path / "a.jsonl").write_bytes(content)
    first, second = read_items(tmp_path / "a.jsonl")
    assert (first.text, second.reply_to) == ("Taxes rose", "Taxes rose")
    assert first.labels == ROWS[0] | {"label": "Biased"}


def test_a_bad_row_is_named_and_costs_the_others_no_label(tmp_path, caplog):
    (tmp_path / "a.jsonl").write_text(LINES[:-5])
    [item] = read_items(tmp_path / "a.jsonl")
    assert item.labels["lean"] == 0.5
    assert "line 2: not valid JSON" in caplog.text


@pytest.mark.parametrize("one", ["1", "1.0", "1E+00", "1.00E+00", "１"])
@pytest.mark.parametrize("left", ["left", "LEFT", "Left.", "ｌｅｆｔ"])
def test_a_tables_labels_are_read_however_they_are_spelt(tmp_path, one, left):
    table = f"Text,X Sign,Side,Question\nTaxes rose,{one},{left},Who?\n,Total: 1,,\n"
    (tmp_path / "a.csv").write_text(table, encoding="utf-8")
    [item] = read_items(tmp_path / "a.csv")
    assert item.labels == {"text": "Taxes rose", "x_sign": 1, "side": "left", "question": "Who?"}
