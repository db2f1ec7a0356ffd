import json

import pytest

from adapters.models.encoder import SentenceEncoder
from adapters.models.screen import EncoderScreen
from adapters.models.screen.fitting import fit as fitting
from adapters.models.screen.fitting import training
from bot.cli import main
from tests.support.samples import STRIDENT, THREAT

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
    for name in fitting.SOURCES:
        texts = EVERYDAY if name.startswith("chat") else POLITICAL
        write_lines(tmp_path / f"{name}.jsonl", [{"text": text} for text in texts])
    examples = [(text, float(text in POLITICAL)) for text in POLITICAL + EVERYDAY]
    monkeypatch.setattr(fitting, "bundled_examples", lambda: examples)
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


def test_a_screen_file_passes_other_languages_and_hides_no_threat(train, environment, capsys):
    fit(train, train / "own.json")
    screen = EncoderScreen(SentenceEncoder(), train / "own.json")
    assert screen.likelihoods(["Привет всем", "Wir treffen uns morgen früh am Bahnhof"]) == [1, 1]
    weights = json.loads((train / "own.json").read_text())
    (train / "shut.json").write_text(json.dumps(weights | {"output_bias": -1000}))
    environment.update(POLQUAD_SCREEN_FILE=str(train / "shut.json"))
    posts = write_lines(train / "posts.jsonl", [{"text": STRIDENT}, {"text": THREAT}])
    capsys.readouterr()
    assert main(["scan", str(posts), "--json", "--no-rewrite"]) == 0
    outcomes = [json.loads(line)["outcome"] for line in capsys.readouterr().out.splitlines()]
    assert outcomes == ["screened", "flagged"]
