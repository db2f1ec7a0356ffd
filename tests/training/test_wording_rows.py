import hashlib
import json

import pytest

from adapters.models.calculator.network import CHANGES, LENDER, SHIPPED_WEIGHTS, Network
from training.calculator.teacher import write_sheets
from training.wording import rows, teacher


def test_labels_go_by_id_and_come_back_on_the_right_words(tmp_path, monkeypatch):
    post = {"id": "1", "text": '@user The Democrat, a "rat", lied'}
    (tmp_path / "posts.jsonl").write_text(json.dumps(post))
    [sheet] = write_sheets(tmp_path, ["posts:1"], tmp_path / "trial")
    sheet.with_suffix(".answers").write_text("1 o2\n")
    with pytest.raises(ValueError, match="#1: a slant of 2 or 3 takes a mark"):
        teacher.collect(sheet, tmp_path)
    sheet.with_suffix(".answers").write_text("1 o2 | LN rat\n")
    assert teacher.collect(sheet, tmp_path).read_text().endswith("posts:1,1,2,LN:23-26\n")

    monkeypatch.setattr(rows, "LABELS", tmp_path)
    monkeypatch.setattr(rows, "WRITTEN", tmp_path / "none")
    [row] = rows.labelled_rows(tmp_path)
    assert " ".join(row.pieces) == 'the democrat , a " rat " , lied'
    assert row.heads == ("L", "N", "biased", "coloured", "opinion")
    assert [piece for piece, marks in zip(row.pieces, row.marks, strict=True) if marks] == ["rat"]


def test_every_written_example_has_a_label():
    assert sum(len(teacher.written(file)) for file in teacher.WRITTEN.glob("*.txt")) > 4000


@pytest.mark.parametrize("name", CHANGES)
def test_each_change_was_fitted_to_the_reader_that_ships(name):
    _, session = Network(name).load()
    reader = hashlib.sha256((SHIPPED_WEIGHTS / LENDER).read_bytes()).hexdigest()
    assert session.get_modelmeta().custom_metadata_map["lender"] == reader
