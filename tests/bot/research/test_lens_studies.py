import json

import pytest
from pytest import approx

from bot.cli import main
from tests.support import lens_samples as sample


@pytest.fixture
def evaluate(offline, llm, capsys):
    sample.teach_lens(llm)

    def run(file, measure, *flags):
        assert main(["eval", str(file), "--json", "--measure", measure, *flags]) == 0
        report = json.loads(capsys.readouterr().out)
        return report, {name: figure["value"] for name, figure in report["figures"].items()}

    return run


def labelled(text, *labels):
    return {"text": text, "labels": [{"technique": t, "text_fragment": f} for t, f in labels]}


def test_techniques_are_scored_beside_the_baselines_and_resume(evaluate, data, llm):
    loaded, fear = ("Loaded Language", "cruel"), ("Appeal to fear/prejudice", sample.FEAR)
    file = data(
        [
            labelled(f"{sample.LOADED} {sample.FEAR}", loaded, fear),
            labelled("Everyone is on our side.", ("Bandwagon", "Everyone")),
            labelled("It starts in May."),
        ]
    )
    _, figures = evaluate(file, "techniques")
    assert figures["Detector: which technique, micro F1"] == approx(2 * 2 / (2 + 3))
    assert figures["Zero-shot: which technique, micro F1"] == approx(2 * 1 / (1 + 3))
    assert figures["Always loaded: which technique, micro F1"] == approx(2 * 1 / (3 + 3))
    assert figures["Micro F1 gained over zero-shot"] == approx(0.3)
    # All but "heartless".
    assert figures["Quotes: words in a labelled span"] == approx(0.9, abs=0.03)
    llm.requests.clear()
    assert evaluate(file, "techniques")[1] == figures and not llm.requests


def test_sides_are_sampled_evenly_and_both_arms_share_each_reading(evaluate, data, llm):
    calm = "The council voted to raise the bus fare. It starts in May."
    texts = {"left": [sample.ARTICLE] * 5, "center": [calm] * 2, "right": [sample.ARTICLE] * 2}
    rows = [
        {"text": f"{text} Story {side} {n}.", "bias_text": side}
        for side, each in texts.items()
        for n, text in enumerate(each)
    ]
    file = data([*rows, {"text": "word " * 7000, "bias_text": "right"}])
    report, figures = evaluate(file, "lens", "--sample", "6")
    assert report["articles"] == {"left": 2, "center": 2, "right": 2}
    assert (figures["Manipulation: left"], figures["Manipulation: center"]) == (approx(0.4), 0)
    assert figures["Divergence without the detector: right"] == approx(0.75)
    tests = {t["sides"]: t for t in report["tests"] if t["index"] == "Manipulation"}
    assert tests["left and center"]["u"] == 4 and tests["left and right"]["p"] == 1

    asked = [request.text for request in llm.requests]
    assert sum(text.startswith("Article: ") for text in asked) == 6 * 4
    summaries = [text for text in asked if "both sides agree" in text]
    # The scripted findings are alike, so one summary serves each arm, and none is asked for twice.
    assert len(summaries) == len(set(summaries))
    assert {"Loaded language" in text for text in summaries} == {True, False}
    llm.requests.clear()
    assert evaluate(file, "lens", "--sample", "6")[1] == figures and not llm.requests


@pytest.mark.parametrize(("measure", "label"), [("techniques", "labels"), ("lens", "bias_text")])
def test_a_file_without_the_labels_is_refused(offline, data, capsys, measure, label):
    assert main(["eval", str(data([sample.ARTICLE])), "--measure", measure]) == 2
    assert f"`{label}`" in capsys.readouterr().err
