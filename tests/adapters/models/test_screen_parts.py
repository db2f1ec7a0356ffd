import json

import pytest

from adapters.models.encoder import SentenceEncoder
from adapters.models.screen import EncoderScreen
from adapters.models.screen.excerpts import excerpts_of
from adapters.models.screen.hashtags import HashtagSplitter
from adapters.models.screen.weights import read_weights, write_weights
from adapters.models.steering.steerer import SIDE_WEIGHTS
from core.errors import InputError


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("#buildthewall now", "build the wall now"),
        ("#TaxTheRich#GOPDebate", "Tax The Rich GOP Debate"),
        ("#vote_2024", "vote 2024"),
        ("#Benghazi", "Benghazi"),
        ("#asis", "asis"),
        ("C# is #1", "C# is #1"),
    ],
)
def test_hashtags_become_words(text, words):
    assert HashtagSplitter(["the", "is", "as", "build", "wall"]).spell_out(text) == words


def test_excerpts_are_the_passage_and_its_sentences():
    text = "Hi. The build passed. Who wants lunch?"
    assert excerpts_of(text) == [text, "The build passed.", "Who wants lunch?"]


def test_a_run_on_sentence_is_read_in_stretches_that_miss_no_word():
    words = [f"w{number}" for number in range(45)]
    _, *stretches = excerpts_of(" ".join(words))
    assert {word for stretch in stretches for word in stretch.split()} == set(words)
    assert max(len(stretch.split()) for stretch in stretches) < 20


def test_weights_survive_a_round_trip(tmp_path):
    write_weights(read_weights(SIDE_WEIGHTS), tmp_path / "copy.json")
    assert (tmp_path / "copy.json").read_text() == SIDE_WEIGHTS.read_text()


def changed(**fields):
    return json.dumps(json.loads(SIDE_WEIGHTS.read_text()) | fields).encode()


BAD_FILES = {
    "empty": b"",
    "binary": b"\xff\xfe\x00\x80\x01",
    "list": b"[]",
    "no fields": b"{}",
    "other encoder": changed(encoder="other"),
    "cut-off": changed(cutoff=1.5),
    "not a number": changed(output_bias=float("nan")),
    "shape": changed(hidden_weights=[[1.0]]),
    "vocabulary": changed(hashtag_vocabulary=3),
}


@pytest.mark.parametrize("fault", [*BAD_FILES, "missing"])
def test_a_bad_weights_file_is_one_line(tmp_path, fault):
    file = tmp_path / "weights.json"
    if fault in BAD_FILES:
        file.write_bytes(BAD_FILES[fault])
    with pytest.raises(InputError, match=r"\A.*weights\.json.*\Z"):
        EncoderScreen(SentenceEncoder(), file)
