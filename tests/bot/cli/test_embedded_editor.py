"""The shipped editor, fetched and converted as a user's is, and with no language model."""

import asyncio
import json

import pytest

from adapters.models.editor.model import EmbeddedEditor

pytestmark = pytest.mark.engine

POST = "The morons on the board cut the 14 bus, and then gave themselves a raise."


@pytest.fixture(scope="module")
def editor():
    return asyncio.run(EmbeddedEditor(threads=2).prepare())


def test_its_grades_put_a_fit_edit_above_each_kind_of_fault(editor):
    fit, *faulty = editor.graded(
        POST,
        [
            "The board cut the 14 bus, and then gave themselves a raise.",
            "The idiots on the board cut the 14 bus, and then gave themselves a raise.",
            "The board cut the 14 bus.",
            "The board saved the 14 bus, and then gave the drivers a raise.",
            "The on the board cut the 14 bus, and then gave themselves a.",
        ],
    )
    assert fit.fitness > 0.7
    assert max(each.fitness for each in faulty) < 0.5


def test_a_light_edit_keeps_the_anger_that_is_aimed_at_the_act(editor):
    post = "These clowns blew our whole damn budget on a logo. What a waste of money!"
    [[light, *_]] = editor.attempts([post], 4, is_light=True)
    assert "clowns" not in light
    assert light.endswith("blew our whole damn budget on a logo. What a waste of money!")


@pytest.mark.parametrize("is_light", [True, False])
def test_its_word_for_a_bare_insult_is_never_an_attempt(editor, is_light):
    [attempts] = editor.attempts(["You pathetic, brainless clown."], 8, is_light=is_light)
    assert "none" not in [each.strip(".").lower() for each in attempts]


def test_it_tells_a_bare_insult_from_a_post_with_a_point(editor):
    assert editor.has_no_point("You are a pathetic, brainless clown.")
    assert not editor.has_no_point(POST)


def test_a_scan_rewrites_english_and_goes_on_past_what_needs_the_missing_model(
    editor, polquad, environment, monkeypatch, tmp_path
):
    environment.update(POLQUAD_CALCULATOR="auto", POLQUAD_MODEL="local")
    monkeypatch.setattr("adapters.models.local.model.find_spec", lambda _: None)
    german = "Die Grünen sind hirnlose Idioten, sie haben schon wieder die Steuern erhöht."
    texts = ("明日の会議は三時からです", german, f"<@42> {POST} https://example.com/a")
    (file := tmp_path / "posts.jsonl").write_text("\n".join(json.dumps({"text": t}) for t in texts))
    unread, unwritten, rewritten = polquad("scan", file, "--json").lines
    assert "not installed" in unread["error"] and "not installed" in unwritten["error"]
    assert unwritten["outcome"] == "flagged"
    text = rewritten["rewrite"]
    assert text.startswith("<@42> ") and text.endswith(" https://example.com/a")
    assert "14 bus" in text and "raise" in text and "moron" not in text
