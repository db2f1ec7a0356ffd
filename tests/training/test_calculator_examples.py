import json
import random
import re

import pytest

from core.errors import InputError
from training.calculator.examples import Example, read_examples
from training.calculator.labels import KINDS, Row
from training.calculator.restyling import swap_names
from training.calculator.sources import SOURCES, read_contrasts, read_source

[MUPID] = [source for source in SOURCES if source.name == "mupid"]


def test_every_example_has_a_known_kind_and_every_slot_is_filled():
    chance = random.Random(0)
    for example in read_examples():
        assert example.kind in KINDS
        assert not any(re.search(r"\{\w*[|}]", row.text) for row in example.rows(chance)), example


@pytest.mark.parametrize(("stance", "named"), [("against", "right"), ("for", "left")])
def test_a_mirrored_example_gives_each_side_the_same_labels(monkeypatch, stance, named):
    sides = {"en": {"party": [["left"], ["right"]]}}
    monkeypatch.setattr("training.calculator.examples.names", lambda: sides)
    example = Example("{party} {L|R}", "opinion", frozenset([stance]), "en")
    left, right = example.rows(random.Random(0))
    assert left.text == f"{named} L" and right.text.endswith("R")
    assert left.targets == right.targets | {"right": 0} and right.targets["right"] == 1


def test_swapping_names_keeps_the_hostility_and_drops_the_side():
    row = swap_names(Row("Trump fools Democrats", {"hostile": 1, "right": 1}), random.Random(0))
    assert row == Row("biden fools republicans", {"hostile": 1})


def test_held_out_rows_are_never_fitted_on(tmp_path):
    records = [
        {"id": n, "text": f"@user post {n} [URL]", "impolite": 0, "intolerant": 0}
        for n in range(200)
    ]
    (tmp_path / "mupid.jsonl").write_text("\n".join(map(json.dumps, records)))
    fitted, held = (
        {row.text for row in read_source(tmp_path, MUPID, held_out=each)} for each in (False, True)
    )
    assert held and not fitted & held
    assert fitted | held == {f"post {n}" for n in range(200)}


def test_a_civil_edit_is_held_out_with_its_post_and_is_not_hostile(tmp_path, monkeypatch):
    records = [
        {"id": f"m{n}", "text": f"idiot tax {n}", "impolite": 1, "intolerant": 0} for n in range(99)
    ]
    (tmp_path / "mupid.jsonl").write_text("\n".join(map(json.dumps, records)))
    edits = [{"source": "mupid", "id": f"m{n}", "edited": f"@1 tax {n}"} for n in range(99)]
    edits += [{"post": "a model-written post", "edited": "its edit"}]
    monkeypatch.setattr("training.calculator.sources.read_edits", lambda _: edits)
    for held_out in (False, True):
        pairs = read_contrasts(tmp_path, held_out=held_out)
        posts = read_source(tmp_path, MUPID, held_out=held_out)
        assert posts and {post.text for post, _ in pairs} == {post.text for post in posts}
        for post, edit in pairs:
            assert post.text == f"idiot {edit.text}"
            assert edit.targets == post.targets | {"hostile": 0, "rude": 0} != post.targets


@pytest.mark.parametrize("content", [None, "nonsense", '{"id": 1, "text": "no labels"}'])
def test_a_missing_or_wrong_training_file_is_named(tmp_path, content):
    if content:
        (tmp_path / "mupid.jsonl").write_text(content)
    with pytest.raises(InputError, match=r"mupid\.jsonl"):
        read_source(tmp_path, MUPID)
