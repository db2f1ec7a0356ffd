import pytest

from tests.support.provider import REFUSAL, http_error
from tests.support.samples import STRIDENT


def test_the_verdict_comes_with_the_phrases_as_they_were_written(polquad, llm):
    [found] = polquad("explain", "**TRAI\u200bTORS**!", "--json").lines
    assert (found["kind"], found["bias"]) == ("opinion", "high")
    assert found["phrases"] == ["TRAI\u200bTORS"]
    assert found["reason"] == 'It insults ("TRAITORS").'

    ran = polquad("explain", "Trai\x1btors!")
    assert "Opinion, high bias" in ran.out and '"Trai\ufffdtors" (insult)' in ran.out


def test_a_text_that_is_flagged_is_never_called_low_bias(polquad, llm):
    llm.explaining.update(checker="fact", validator="neutral")
    assert polquad("score", STRIDENT, "--json").lines[0]["flagged"]
    assert polquad("explain", STRIDENT, "--json").lines[0]["bias"] == "high"


def test_a_plain_fact_is_not_validated(polquad, llm):
    llm.explaining["checker"] = "fact"
    [found] = polquad("explain", "The Senate votes on Friday.", "--json").lines
    assert (found["kind"], found["bias"], found["phrases"]) == ("fact", "low", [])
    assert found["reason"] and [r.agent for r in llm.requests if r.agent] == ["checker"]


@pytest.mark.parametrize("text", [" ", "https://example.com/only-a-link"])
def test_a_text_without_words_is_bad_input(polquad, llm, text):
    ran = polquad("explain", text, "--json")
    assert (ran.status, ran.out, llm.requests) == (2, "", [])


@pytest.mark.parametrize("fault", [REFUSAL, http_error(401)])
def test_a_model_failure_is_one_line_and_exit_1(polquad, llm, fault):
    llm.fault = fault
    ran = polquad("explain", STRIDENT, "--json")
    assert (ran.status, ran.out, ran.err.count("\n")) == (1, "", 1)
