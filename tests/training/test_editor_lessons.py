"""What the editor is fitted on must be what it is asked in use."""

import json
import random
import re
from pathlib import Path

import pytest

from adapters.models.local.catalogue import DEFAULT, EDITOR, editor_for
from core.errors import InputError
from core.rewriting import prompts
from training.editor.lessons import EDITS, read_lessons
from training.editor.sheets import pack

ROW = {
    "source": "tweets",
    "id": "7",
    "AL": "commie",
    "edited": "{0:2} left {3:6}",
    "stronger": "{0:1} Taxes rose {5:6}",
}


def lessons_from(folder, rows):
    post = {"id": "7", "text": "<@42> The commie raised taxes https://example.com"}
    (folder / "tweets.jsonl").write_text(json.dumps(post))
    (folder / "edits.jsonl").write_text("\n".join(map(json.dumps, rows)))
    return list(read_lessons(folder, random.Random(0), folder / "edits.jsonl"))


def test_each_answer_follows_the_request_that_the_loop_makes_and_nothing_else(tmp_path):
    lessons = lessons_from(tmp_path, [ROW, {**ROW, "AL": "raised"}])
    [sheet] = pack(lessons, lambda text: re.findall(r"\w+|\W", text), random.Random(0))
    ends = [place for place in sheet.answers if sheet.tokens[place] == "\n"]
    taught = {"".join(sheet.tokens[at] for at in sheet.contexts[end]) for end in ends}

    judge, post = prompts.template("judge"), ("post", "@1 The commie raised taxes [2]")
    expected = {
        f'{judge.instructions}\n\n{judge.form(parts, blank).request} "{answer}"\n'
        for word in ("commie", "raised")
        for parts, blank, answer in (
            ([post], "AL", word),
            ([post, ("AL", word)], "edited", "@1 The left raised taxes [2]"),
            ([post, ("AL", word)], "stronger", "@1 Taxes rose [2]"),
        )
    }
    assert taught == expected


def test_a_missing_post_is_named(tmp_path):
    with pytest.raises(InputError, match=r"tweets\.jsonl has no row with the id 8"):
        lessons_from(tmp_path, [{**ROW, "id": "8"}])


def test_every_shipped_row_is_a_part_of_the_form():
    labels = prompts.template("judge").labels
    for row in map(json.loads, EDITS.read_text(encoding="utf-8").splitlines()):
        assert row.keys() - {"source", "id"} <= labels.keys()
        assert ("id" in row) != ("post" in row)
        if "post" in row and row["edited"] != "NOTHING":
            post, edit = (re.findall(r"@\d|\[\d\]", row[part]) for part in ("post", "edited"))
            assert post == edit


def test_only_the_default_model_gets_the_editor():
    assert editor_for(None) == editor_for(Path("elsewhere") / DEFAULT.file.name) == EDITOR
    assert editor_for(Path("other.gguf")) is None
    assert EDITOR.read_bytes().startswith(b"GGUF")
