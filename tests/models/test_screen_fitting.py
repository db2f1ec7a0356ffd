import json

import numpy as np
import pytest

from adapters.models.encoder import SentenceEncoder
from adapters.models.screen import EncoderScreen
from adapters.models.screen.fitting import corpus, training
from adapters.models.screen.fitting.corpus import Row
from adapters.models.screen.fitting.relabelling import relabel
from bot.cli import main

POLITICAL = [
    f"{side} are {insult}"
    for side in ("Republicans", "Democrats", "Socialists", "Conservatives")
    for insult in ("liars", "wrecking the country", "corrupt traitors")
]
EVERYDAY = [
    f"{start} {thing}"
    for start in ("I just bought a", "has anyone seen my", "time to clean the")
    for thing in ("keyboard", "bike", "teapot", "jacket")
]


def write_lines(file, records):
    file.write_text("".join(json.dumps(record) + "\n" for record in records))
    return file


@pytest.fixture(autouse=True)
def short_training(monkeypatch):
    monkeypatch.setattr(training, "_STEPS", 80)


@pytest.fixture
def train(tmp_path, monkeypatch):
    for source in corpus.SOURCES:
        texts = POLITICAL if source.political else EVERYDAY
        write_lines(tmp_path / f"{source.name}.jsonl", [{"text": text} for text in texts])
    examples = [{"text": text, "political": text in POLITICAL} for text in POLITICAL + EVERYDAY]
    monkeypatch.setattr(corpus, "BUNDLED_EXAMPLES", [write_lines(tmp_path / "own", examples)])
    return tmp_path


def fit(train, out, *more):
    return main(["fit-screen", str(train), "--out", str(out), *map(str, more)])


def test_fitting_repeats_exactly_and_gives_a_working_screen(train, capsys):
    assert fit(train, train / "one.json") == fit(train, train / "two.json") == 0
    assert (train / "one.json").read_bytes() == (train / "two.json").read_bytes()
    assert "political examples" in capsys.readouterr().out
    screen = EncoderScreen(SentenceEncoder(), train / "one.json")
    assert screen.passes(["Liberals are corrupt liars", "I lost my bike"]) == [True, False]


def test_added_examples_are_learned(train):
    texts = [f"the teapot tax is {word}" for word in ("theft", "a scam", "evil", "robbery")]
    more = write_lines(train / "more", [{"text": text, "political": True} for text in texts])
    fit(train, train / "plain.json")
    fit(train, train / "more.json", "--examples", more)
    before, after = (
        EncoderScreen(SentenceEncoder(), train / name).likelihoods(["the teapot tax is unfair"])[0]
        for name in ("plain.json", "more.json")
    )
    assert after > max(before, 0.5)


@pytest.mark.parametrize("line", ["nonsense", "[]", '{"text": "hi"}', '{"political": true}'])
def test_a_bad_example_is_named_by_its_line(train, capsys, line):
    (train / "bad").write_text(f"\n{line}\n")
    assert fit(train, train / "out.json", "--examples", train / "bad") == 2
    assert capsys.readouterr().err.startswith("polquad: Line 2 of ")
    assert not (train / "out.json").exists()


def test_missing_folders_and_empty_files_are_bad_input(train, capsys):
    assert fit(train / "absent", train / "out.json") == 2
    assert fit(train, train / "absent" / "out.json") == 2
    (train / "twinviews.jsonl").write_text("")
    assert fit(train, train / "out.json") == 2
    assert len(capsys.readouterr().err.splitlines()) == 3


def test_a_politicians_greeting_and_a_political_comment_change_sides():
    rows = [
        *[Row("policy", True, "twinviews", 0)] * 10,
        *[Row("chat", False, corpus.SUPPORT_CHAT, 0)] * 10,
        Row("Happy birthday!", True, "congress_tweets", 0),
        Row("socialism never works", False, corpus.REDDIT, 0),
    ]
    about_politics = [row.text in ("policy", "socialism never works") for row in rows]
    vectors = np.repeat(np.where(about_politics, 1, -1)[:, None], 16, axis=1).astype(np.float32)
    assert [row.political for row in relabel(rows, vectors, seed=0)] == about_politics


def test_the_bundled_examples_are_distinct_and_balanced():
    files = {file.stem: corpus.read_examples(file) for file in corpus.BUNDLED_EXAMPLES}
    texts = [row.text for rows in files.values() for row in rows]
    assert len(texts) == len(set(texts))
    assert len(files["left"]) == len(files["right"])
