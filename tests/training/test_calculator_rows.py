import csv
import json
import random
from dataclasses import replace

import pytest

from training.calculator import teacher
from training.calculator.rows import written_rows
from training.calculator.variations import varied, with_the_other_party

POSTS = {"1": "Lovely  day", "2": "The Democrat is a rat"}


@pytest.fixture
def sheet(tmp_path):
    lines = (json.dumps({"id": id_, "text": text}) for id_, text in POSTS.items())
    (tmp_path / "posts.jsonl").write_text("\n".join(lines))
    [written] = teacher.write_sheets(tmp_path, ["posts:1", "posts:2"], tmp_path / "trial")
    return written


def test_labels_go_by_id_and_hold_no_words(sheet, tmp_path):
    assert sheet.read_text() == "#1 Lovely day\n#2 The Democrat is a rat\n"
    sheet.with_suffix(".answers").write_text("1 0\n2 2p\n2 3fR | rat\n")
    stored = teacher.collect(sheet, tmp_path).read_text()
    calm, hot = csv.DictReader(stored.splitlines())
    assert (calm["level"], calm["political"], calm["spans"]) == ("0", "0", "")
    assert list(hot.values()) == ["posts:2", "3", "1", "figure", "0", "0", "0", "1", "0", "18-21"]


@pytest.mark.parametrize(
    ("answer", "fault"),
    [("", "no readable"), ("2 3p", "one target"), ("2 3ft", "level 4"), ("2 3f | pig", "not say")],
)
def test_a_bad_answer_is_named(sheet, tmp_path, answer, fault):
    sheet.with_suffix(".answers").write_text(f"1 0\n{answer}\n")
    with pytest.raises(ValueError, match=f"#2: .*{fault}"):
        teacher.collect(sheet, tmp_path)


def test_a_retold_row_keeps_a_mark_for_each_word():
    rows = [
        row for row in written_rows() if row.source in ("threats-1", "partisan-1") and row.words
    ]
    told = varied(rows, random.Random(0))
    assert len(told) > len(rows) > 500
    assert all(row.marks is None or len(row.marks) == len(row.words) for row in told)
    named = next(row for row in rows if "democrats" in row.words)
    swapped = with_the_other_party(named)
    assert "republicans" in swapped.words and "right" not in swapped.targets
    assert swapped.targets["contempt"] == named.targets["contempt"]


def test_only_a_calm_post_is_cut_short_and_its_part_teaches_no_heat():
    written = [row for row in written_rows() if row.source == "threats-1" and row.words]
    real = [replace(row, source=f"posts:{n}") for n, row in enumerate(written)]
    parts = [row for row in varied(real, random.Random(0)) if "contempt" not in row.targets]
    calm = {row.source for row in real if not row.is_harmful}
    assert len(parts) > 20
    assert all(row.source in calm and len(row.marks) == len(row.words) <= 10 for row in parts)
