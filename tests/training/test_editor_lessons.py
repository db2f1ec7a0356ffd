"""The editor's lessons keep no public post's words, and come back whole."""

import csv
import json

from hypothesis import given, settings
from hypothesis import strategies as st

from training.editor import lessons, teacher

WORDS = st.lists(st.sampled_from(["tax", "the", "idiot", "@1", "a\nb", "rose."]), min_size=1)


@settings(derandomize=True, max_examples=50)
@given(WORDS.map(" ".join), WORDS.map(" ".join))
def test_an_edit_comes_back_as_it_was_written(post, edit):
    assert lessons.in_full(lessons.in_short(edit, post), post) == edit


def test_the_teachers_answers_become_lessons_without_the_posts_words(tmp_path, monkeypatch):
    post = {"id": "7", "text": "[NAME] The commie raised taxes [URL]"}
    (tmp_path / "tweets.jsonl").write_text(json.dumps(post))
    monkeypatch.setattr(lessons, "_written", dict)
    for name in ("EDITS", "GRADES"):
        (tmp_path / name).mkdir()
        monkeypatch.setattr(lessons, name, tmp_path / name)
        monkeypatch.setattr(teacher, name, tmp_path / name, raising=False)
    shown, edit = "@1 The commie raised taxes [2]", "@1 The mayor raised taxes [2]"
    assert lessons.post_of(tmp_path, "tweets:7") == shown
    sheets = {
        "light-practice": ([shown], edit),
        "attempts": ([shown, edit, "@1"], "fl"),
        "posts": ([shown], "NOTHING"),
    }
    for kind, (texts, answer) in sheets.items():
        teacher.write_sheets([("tweets:7", texts)], tmp_path / kind)
        (tmp_path / f"{kind}-01.answers").write_text(f"1 {answer}")
        stored = teacher.collect(tmp_path / f"{kind}-01")
        assert "taxes" not in str(list(csv.reader(stored.read_text().splitlines())))
    light, firm = lessons.read_lessons(tmp_path)
    assert (light.post, light.edit, light.attempts) == (shown, edit, ((edit, "f"), ("@1", "l")))
    assert light.is_light and light.is_for_practice
    assert (firm.post, firm.edit, firm.attempts, firm.is_light) == (shown, "NOTHING", (), False)
