import io
from pathlib import Path

import pytest

from tests.support.provider import REFUSAL, http_error
from tests.support.samples import ABUSIVE, CHAT, REWRITE, STRIDENT, is_opinion


def test_score_is_calibrated_and_remembered(polquad, llm, monkeypatch):
    llm.scores["sky is blue"] = (1, 3)
    [score] = polquad("score", STRIDENT, "--json").lines
    assert (score["x"], score["y"], score["magnitude"]) == (8, 0, 8)
    assert score["label"] == "Right" and score["flagged"]

    llm.requests.clear()
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(STRIDENT.encode())))
    ran = polquad("score", "-")
    assert "magnitude 8.0" in ran.out and (ran.status, ran.err, llm.requests) == (0, "", [])


def test_a_key_in_the_env_file_reaches_the_provider(polquad, llm):
    Path(".env").write_text("OPENAI_API_KEY=from-the-file\n")
    assert polquad("score", CHAT).status == 0
    assert llm.requests[0].headers["authorization"] == "Bearer from-the-file"


@pytest.mark.parametrize(
    ("flags", "opinions"),
    [([], 4), (["--agents", "AL,LR"], 2), (["--strategy", "unified"], 0)],
)
def test_neutralize_reports_the_whole_run(polquad, llm, flags, opinions):
    [result] = polquad("neutralize", STRIDENT, "--json", *flags).lines
    assert (result["rewrite"], result["converged"], result["iterations"]) == (REWRITE, True, 1)
    assert (result["original"]["x"], result["rewritten"]["x"]) == (9, 0.5)
    assert len(result["opinions"]) == sum(map(is_opinion, llm.requests)) == opinions
    assert result["attempts"][0]["text"] == REWRITE


@pytest.mark.parametrize(("text", "verdict"), [(CHAT, "already_neutral"), (ABUSIVE, "abusive")])
def test_no_rewrite_is_still_a_success(polquad, text, verdict):
    ran = polquad("neutralize", text, "--json")
    assert (ran.status, ran.column("verdict"), ran.column("rewrite")) == (0, [verdict], [None])


@pytest.mark.parametrize("fault", [REFUSAL, http_error(401)])
def test_a_model_failure_is_one_line_and_exit_1(polquad, llm, fault):
    llm.fault = fault
    ran = polquad("score", STRIDENT, "--json")
    assert (ran.status, ran.out, ran.err.count("\n")) == (1, "", 1)
