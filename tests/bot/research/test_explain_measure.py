import json

import pytest
from pytest import approx

from bot.cli import main
from core.evaluation.f1 import macro_f1
from tests.support.provider import REFUSAL

ROWS = [
    {"text": "The crooks passed legislation.", "label_bias": "Biased", "biased_words": ["crooks"]},
    {"text": "A draconian law passed.", "label_bias": "Biased", "biased_words": ["draconian"]},
    {"text": "A law passed.", "label_bias": "Non-biased", "biased_words": []},
    {"text": "A vote failed.", "label": "neutral_cw-hard"},
    {"text": "Nobody agreed on this one.", "label_bias": "No agreement"},
]


@pytest.fixture
def measure(offline, llm, capsys):
    llm.choice = "biased"
    llm.explaining.update(
        validator=lambda request: "biased" if "crooks" in request.post else "neutral",
    )

    def run(file, *flags, status=0):
        assert main(["eval", str(file), "--measure", "explain", "--json", *flags]) == status
        out, err = capsys.readouterr()
        return json.loads(out) if out else err

    return run


def test_the_method_is_measured_beside_its_baseline_and_resumes(measure, data, llm):
    report = measure(data(ROWS))
    figures = {name: figure["value"] for name, figure in report["figures"].items()}
    assert report["statements"] == 4
    assert figures["Checker and validator: accuracy"] == 0.75
    assert figures["Checker and validator: macro F1"] == approx((2 / 3 + 4 / 5) / 2)
    assert figures["Zero-shot: macro F1"] == approx(1 / 3)
    assert figures["Macro F1 gained over zero-shot"] == approx(0.4)
    assert (figures["Phrases: word precision"], figures["Phrases: word recall"]) == (1, 1)
    assert figures["Longest words: word precision"] == 0

    llm.requests.clear()
    assert measure(data(ROWS)) == report and llm.requests == []
    assert measure(data(ROWS), "--sample", "2")["statements"] == 2


def test_a_refused_row_is_left_out_of_both_and_counted(measure, data, llm):
    llm.fault = lambda request: REFUSAL if "vote" in request.text else None
    report = measure(data(ROWS), status=1)
    assert (report["statements"], report["failures"]) == (3, 1)


def test_a_file_without_labels_is_refused(measure, data, llm):
    assert "label_bias" in measure(data(["A law passed."]), status=2)
    assert llm.requests == []


def test_macro_f1_and_its_interval():
    truth = [True] * 30 + [False] * 70
    said = [True] * 20 + [False] * 10 + [True] * 5 + [False] * 65
    found = macro_f1(truth, said)
    assert found.value == approx((40 / 55 + 130 / 145) / 2)
    assert 0.68 < found.low < found.value < found.high < 0.92
    same = macro_f1(truth, said, minus=said)
    assert (same.value, same.low, same.high) == (0, None, None)
    assert macro_f1([True, True], [True, False]).value is None
