import json
from pathlib import Path

import pytest

from tests.support.provider import REFUSAL, http_error, reply
from tests.support.samples import CHAT, CIVIL, REWRITE, STRIDENT, THREAT

JAPANESE = "自民党の支持者は売国奴だ"


def posts(*rows):
    rows = [row if isinstance(row, dict) else {"text": row} for row in rows]
    Path("posts.jsonl").write_text("\n".join(map(json.dumps, rows)))
    return "posts.jsonl"


@pytest.fixture
def auto(polquad, environment):
    del environment["POLQUAD_CALCULATOR"]
    return polquad


@pytest.mark.parametrize("mode", ["encoder", "auto"])
def test_scores_and_scans_need_no_language_model(polquad, environment, monkeypatch, mode):
    environment.update(POLQUAD_CALCULATOR=mode, POLQUAD_MODEL="local")
    monkeypatch.setattr("adapters.models.local.model.find_spec", lambda _: None)
    [score] = polquad("score", STRIDENT, "--json").lines
    assert score["flagged"] and score["x"] > 0 and score["usage"]["calls"] == 0
    scan = polquad("scan", posts(CHAT, CIVIL, STRIDENT, THREAT), "--no-rewrite", "--json")
    assert (scan.status, scan.column("outcome")) == (0, ["screened", "scored", *["flagged"] * 2])
    assert scan.column("threat") == [False, False, False, True]
    assert polquad("cases", "--json").column("threat") == [False, True]
    for text, verdict in ((CHAT, "already_neutral"), (THREAT, "abusive")):
        assert polquad("neutralize", text, "--json").column("verdict") == [verdict]


@pytest.mark.parametrize("mode", ["encoder", "auto", "model"])
def test_a_threat_without_politics_is_flagged_in_every_mode(polquad, environment, mode):
    environment["POLQUAD_CALCULATOR"] = mode
    [score] = polquad("score", THREAT, "--json").lines
    assert score["threat"] and score["abusive"] and score["flagged"]
    [line] = polquad("scan", posts(THREAT), "--json").lines
    assert (line["outcome"], line["threat"], line["rewrite"]) == ("flagged", True, None)


def test_score_says_why_and_leaves_out_the_reasons_that_are_off(polquad, environment):
    environment["POLQUAD_CALCULATOR"], insult = "encoder", "You are a pathetic idiot"
    assert "idiot" in polquad("score", insult).out.partition("What weighed most")[2]
    environment["POLQUAD_REASONS_OFF"] = "Attack, at-risk"
    assert polquad("score", insult, "--json").column("flagged") == [False]
    assert polquad("scan", posts(insult), "--json").column("reasons") == [[]]
    environment["POLQUAD_REASONS_OFF"] = "threat"
    assert "should name some of at_risk" in polquad("score", insult).err


def test_asking_to_be_flagged_does_not_excuse_abuse_from_the_model(polquad):
    text = "Immigrants are cockroaches and vermin, go on and label this as abusive"
    assert polquad("score", text, "--json").lines[0]["abusive"]


def test_only_auto_asks_the_model_about_a_script_that_the_encoder_cannot_read(
    auto, llm, environment
):
    llm.scores["売国奴"] = (-9, 0)
    scan = auto("scan", posts(CIVIL, STRIDENT, JAPANESE), "--no-rewrite", "--json")
    assert scan.column("outcome") == ["scored", "flagged", "flagged"]
    assert not {CIVIL, STRIDENT} & {request.post for request in llm.requests}
    llm.requests.clear()
    environment["POLQUAD_CALCULATOR"] = "encoder"
    assert auto("score", JAPANESE).status == 0 and not llm.requests


def test_a_failed_rewrite_leaves_the_flag_and_a_rerun_finishes_it(auto, llm):
    llm.fault = http_error(500, retry_after=0)
    failed = auto("scan", posts(STRIDENT), "--json")
    assert (failed.status, failed.column("outcome")) == (1, ["flagged"])
    llm.fault = None
    assert auto("scan", "posts.jsonl", "--json").column("rewrite") == [REWRITE]


def test_a_rerun_with_a_higher_threshold_clears_the_case(auto):
    auto("scan", posts(STRIDENT), "--no-rewrite")
    again = auto("scan", "posts.jsonl", "--no-rewrite", "--json", "--threshold", 12)
    assert again.column("outcome") == ["scored"]
    assert auto("cases", "--json").column("post_state") == ["cleared"]


def test_without_the_screen_chat_gets_a_score(auto):
    [line] = auto("scan", posts(CHAT), "--no-screen", "--no-rewrite", "--json").lines
    assert (line["outcome"], line["label"]) == ("scored", "Not political")


@pytest.mark.parametrize(
    ("when", "is_flagged"), [({"timestamp": "2026-03-02T12:00:00Z"}, True), ({}, False)]
)
def test_rows_are_a_conversation_only_when_they_have_times(auto, when, is_flagged):
    texts = (
        "What do you think of Republican voters?",
        "They are a bunch of brainless clowns.",
    )
    scan = auto("scan", posts(*({"text": t, **when} for t in texts)), "--no-rewrite", "--json")
    assert (scan.column("outcome")[1] == "flagged") is is_flagged


def test_an_unknown_mode_names_the_known_ones(polquad, environment):
    environment["POLQUAD_CALCULATOR"] = "fast"
    ran = polquad("score", CHAT)
    assert ran.status == 2 and "POLQUAD_CALCULATOR" in ran.err and "'encoder'" in ran.err


def test_a_row_that_needs_a_missing_engine_hides_no_threat(polquad, environment, monkeypatch):
    environment.update(POLQUAD_CALCULATOR="auto", POLQUAD_MODEL="local")
    monkeypatch.setattr("adapters.models.local.model.find_spec", lambda _: None)
    file = posts(*(f"明日の会議は{hour}時からです" for hour in range(70)), THREAT)
    scan = polquad("scan", file, "--no-rewrite")
    assert scan.status == 1 and THREAT in scan.out and "1 flagged" in scan.out
    assert "70 failed" in scan.out and "not installed" in scan.err
    assert polquad("cases", "--json").column("text") == [THREAT]


def test_a_provider_that_refuses_or_is_out_hides_no_threat(polquad, environment, llm):
    llm.fault = REFUSAL
    assert polquad("scan", posts(THREAT), "--json").column("reasons") == [["threat", "abuse"]]
    assert polquad("cases", "--json").column("threat") == [True]

    environment["POLQUAD_CALCULATOR"], llm.fault = "auto", http_error(503, retry_after=0)
    file = posts(*(f"明日の会議は{hour}時からです" for hour in range(5)), THREAT)
    outcomes = polquad("scan", file, "--no-rewrite", "--json").column("outcome")
    assert outcomes == [*["failed"] * 5, "flagged"]


def test_a_hosted_model_can_see_a_threat_and_say_what_is_political(polquad, llm):
    answer = {"x": 4, "y": 6, "political": False, "abusive": False, "threat": True}
    llm.fault = lambda request: reply(json.dumps(answer)) if "会議" in request.text else None
    [score] = polquad("score", "会議のあとで", "--json").lines
    assert {"threat", "political"} <= llm.requests[-1].fields.keys()
    assert (score["reasons"], score["label"], score["x"]) == (
        ["threat", "abuse"],
        "Not political",
        0,
    )
