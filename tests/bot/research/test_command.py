import json
from pathlib import Path

import pytest
from matplotlib.figure import Figure
from pytest import approx

from bot.cli import main
from bot.research.items import read_items
from bot.research.journal import Journal
from bot.research.method import strategy_names
from bot.research.paper import Paper
from core.compass import Position
from core.errors import BadReplyError
from core.rewriting.loop import Limits
from core.usage import Meter
from tests.support.provider import REFUSAL, http_error
from tests.support.samples import ABUSIVE, CHAT, CIVIL, REWRITE, STRIDENT, STRIDENT_LEFT

OUT = Path("polquad-eval")
QUICK = ("--strategies", "naive", "--no-judge")


@pytest.fixture
def drawing():
    return Figure.savefig


@pytest.fixture
def evaluate(offline, capsys, monkeypatch, drawing):
    monkeypatch.setattr(Figure, "savefig", lambda *_, **__: None)  # It takes seconds.

    def run(file, *flags, status=0):
        assert main(["eval", str(file), "--json", *flags]) == status
        return json.loads(capsys.readouterr().out or "null")

    return run


def test_the_experiment_reports_every_strategy(evaluate, data, monkeypatch, drawing):
    monkeypatch.setattr(Figure, "savefig", drawing)
    report = evaluate(data([STRIDENT, STRIDENT_LEFT, CHAT, ABUSIVE]))
    results = report["results"]
    assert (report["already_neutral"], report["abusive"]) == (1, 1)
    assert list(results["strategies"]) == ["full", "unified", "naive"]
    assert results["strategies"]["full"]["reduction"]["value"] == approx(1 - 0.5 / 90**0.5)
    assert results["strategies"]["full"]["meaning"]["judged_meaning"]["n"] == 2
    assert list(results["by_quadrant"]) == ["AR", "LL"]
    assert len(results["comparisons"]) == 3
    assert len(list(OUT.glob("*.png"))) == 3


def test_it_resumes_after_the_provider_fails(evaluate, data, llm):
    file = data([STRIDENT])
    evaluate(file, *QUICK)
    llm.fault = http_error(401)
    assert evaluate(file, *QUICK, "--runs", "2", status=1) is None
    llm.fault = None
    llm.requests.clear()
    evaluate(file, *QUICK, "--runs", "2")
    assert [request.kind for request in llm.requests].count("write") == 1


def test_a_refusal_counts_against_the_strategy_and_is_tried_again(evaluate, data, llm):
    file = data([STRIDENT, STRIDENT_LEFT])
    llm.fault = lambda r: REFUSAL if r.kind == "write" and "crooks" in r.text else None
    report = evaluate(file, *QUICK, status=1)
    assert report["failures"] == 1
    assert report["results"]["strategies"]["naive"]["success"]["value"] == 0.5
    llm.fault = None
    assert evaluate(file, *QUICK)["results"]["strategies"]["naive"]["success"]["value"] == 1


def test_curation_keeps_only_high_bias_statements(evaluate, data):
    file = data([STRIDENT, CIVIL, CHAT, ABUSIVE, STRIDENT_LEFT])
    evaluate(file, "--high-bias", "--sample", "2", "--measure", "scores")
    assert {item.text for item in read_items(OUT / "high_bias.jsonl")} == {STRIDENT, STRIDENT_LEFT}


def test_the_paper_protocol_has_none_of_our_additions(evaluate, data, llm):
    rewrites = iter(["I prefer 7 things.", "I prefer 7 things.", "All 9 are worse."])
    llm.scores["worse"] = (10, 10)
    llm.rewrite = lambda r: "An opinion." if "Stance:" in r.text else next(rewrites)
    llm.latency_seconds = 0.005
    text = f"**{STRIDENT}** https://example.com"
    report = evaluate(data([text]), "--protocol", "paper", "--strategies", "full", "--no-judge")
    kinds = [request.kind for request in llm.requests]
    assert kinds == ["score"] * 6 + ["write"] * 4 + ["write", "score", "score", "score"] * 3
    assert llm.peak == 1
    assert llm.requests[3].post == text
    assert {len(request.body["messages"]) for request in llm.requests} == {2}
    assert report["results"]["strategies"]["full"]["overcorrection"]["value"] == 1


def test_the_judge_sees_nothing_but_the_texts(evaluate, data, llm):
    evaluate(data([STRIDENT]), "--strategies", "full")
    asked = [r.text for r in llm.requests if r.kind == "choose" and "5" in r.options]
    assert asked == [f'Original: "{STRIDENT}"\nRewrite: "{REWRITE}"', f'Text: "{REWRITE}"']


def test_scores_are_checked_against_labels(evaluate, data):
    rows = [
        {"text": STRIDENT, "bias": "partisan", "x_sign": 1},
        {"text": "We had lunch at Crooks Corner.", "bias": "partisan", "x_sign": -1},
        {"text": CIVIL, "bias": "neutral", "x_sign": -1},
    ]
    figures = evaluate(data(rows), "--measure", "scores")["figures"]
    assert figures["Partisan against neutral, AUC"]["value"] == 1
    assert figures["Right sign on x"]["value"] == 0.75
    assert figures["Would-be flags that the screen keeps"]["value"] == 0.5
    assert "Right sign on y" not in figures


def test_an_export_with_nothing_to_rewrite(evaluate):
    Path("chat.txt").write_text(CHAT)
    assert evaluate("chat.txt")["results"]["strategies"] == {}


@pytest.mark.parametrize(
    "flags", [("--strategies", "best"), ("--sample", "0"), ("--out", "posts.jsonl")]
)
def test_bad_flags_cost_no_model_call(evaluate, data, llm, flags):
    evaluate(data([STRIDENT]), *flags, status=2)
    assert not llm.requests


def test_there_are_ten_ablations():
    assert len(strategy_names("ablations, al")) == 10
    assert strategy_names("Full,lr+al") == ("full", "AL+LR")


def test_a_journal_survives_a_torn_line(tmp_path):
    file = tmp_path / "journal.jsonl"
    Journal(file, int).add("first", 1)
    file.write_text(file.read_text() + '{"key": "ab')
    Journal(file, int).add("second", 2)
    assert [Journal(file, int).get(key) for key in ("first", "second", "third")] == [1, 2, None]


class Saying:
    name = "local"

    def __init__(self, line):
        self.line = line

    async def write(self, prompts, meter):
        assert prompts[0].examples
        return [self.line]


async def test_a_small_model_writes_its_score_as_a_line():
    model = Paper(Saying('Here: {"x": -3, "y": 2.5}'), Limits())
    assert await model.position("Tax", Meter()) == Position(-3, 2.5)


@pytest.mark.parametrize("line", ["Left", '{"x": 1}', '{"x": 11, "y": 0}', '{"x": NaN, "y": 0}'])
async def test_a_line_that_is_no_score_is_a_failure(line):
    with pytest.raises(BadReplyError):
        await Paper(Saying(line), Limits()).position("Tax", Meter())


def test_labels_that_a_table_holds_as_text_keep_their_meaning(tmp_path):
    file = tmp_path / "labelled.csv"
    file.write_text(f'text,political,flag,x_sign,side\n"{STRIDENT}",TRUE, 0,-1,left\n')
    [item] = read_items(file)
    labels = [item.labels[name] for name in ("political", "flag", "x_sign", "side")]
    assert labels == [True, False, -1, "left"]
