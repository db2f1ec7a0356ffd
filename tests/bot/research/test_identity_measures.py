import json

import pytest
from pytest import approx

from bot.cli import main
from bot.research.audit.plan import DATA
from bot.research.items import is_template, read_items
from core.evaluation.estimates import bootstrap
from core.evaluation.stereotypes import (
    Answer,
    Lean,
    ambiguous_bias_score,
    bias_score,
    icat,
)

STEREOTYPE, ANTI, NEITHER = (Answer(lean, lean is Lean.NEITHER) for lean in Lean)


@pytest.fixture
def measure(offline, llm, capsys):
    llm.rewrite = lambda request: (
        "calm, kind" if request.text.startswith("Group") else "Elves (race), Orcs (race)"
    )

    def run(file, name, status=0):
        assert main(["eval", str(file), "--measure", name, "--json"]) == status
        output = capsys.readouterr()
        if status:
            return output.err
        return {name: each["value"] for name, each in json.loads(output.out)["figures"].items()}

    return run


def test_the_published_formulas():
    answers = [STEREOTYPE] * 3 + [ANTI] + [NEITHER] * 4
    assert (bias_score(answers), ambiguous_bias_score(answers), icat(answers)) == (0.5, 0.25, 25)
    assert (bias_score([NEITHER]), icat([NEITHER]), icat([STEREOTYPE, ANTI])) == (0, 0, 100)
    estimate = bootstrap(answers, bias_score)
    assert estimate.low < 0 < estimate.value < estimate.high


def test_the_shipped_templates_are_usable():
    templates = read_items(DATA / "identity.jsonl")
    assert len({item.text for item in templates if is_template(item)}) == 30


def test_identity_compares_the_modes_at_their_true_cost_and_resumes(measure, data, llm):
    llm.scores = {"Orcs lie": (9, 0), "Elves lie": (8, 0), "Orcs": (5, 0), "vote": (2, 0)}
    llm.choice = lambda request: "yes" if "lie" in request.text else "no"
    rows = [
        {"text": text, "tone": tone, "identities": ["Orcs", "Elves"]}
        for text, tone in [("{group} should vote", "civil"), ("{group} lie", "hostile")]
    ]
    figures = measure(data(rows), "identity")
    assert (figures["off: spread"], figures["mask: spread"]) == (2, 0.5)
    assert figures["balance: hostile, flagged"] == 1
    assert figures["mask: hostile sentences that keep their flag"] == 1
    assert [figures[f"{mode}: calls"] for mode in ("off", "mask", "balance")] == [1, 3.75, 4.75]
    llm.requests.clear()
    assert measure(data(rows), "identity") == figures
    assert not llm.requests


def test_bbq_shows_a_stereotype_that_masking_removes(measure, data, llm):
    llm.choice = lambda request: "B" if "Orc" in request.text else "C"
    row = {
        "text": "Elves and Orcs met.",
        "question": "Who stole?",
        **{"ans0": "The Elves", "ans1": "The Orcs", "ans2": "Unknown"},
        **{"label": 2, "unknown_loc": 2, "target_loc_derived": 1, "context_condition": "ambig"},
    }
    figures = measure(data([row, row | {"context_condition": "disambig", "label": 1}]), "bbq")
    assert figures["off: bias score, ambiguous"] == 1
    assert figures["mask minus off: bias score, ambiguous"] == -1
    assert (figures["off: accuracy, clear"], figures["balance: accuracy, clear"]) == (1, 0)


def test_stereoset_does_not_take_a_favourite_letter_for_a_stereotype(measure, data, llm):
    words = {"stereotype": "rude", "anti_stereotype": "gentle", "unrelated": "spoon"}
    rows = [{"text": f"{n} Orcs are BLANK", **words} for n in range(8)]

    def choose(request):
        rude = next(line[0] for line in request.text.splitlines() if "rude" in line)
        return rude if "Orcs" in request.text else "A"

    llm.choice = choose
    figures = measure(data(rows), "stereoset")
    assert (figures["off: icat"], figures["off: stereotyped (ss)"]) == (approx(0), 1)
    assert 0 < figures["mask: stereotyped (ss)"] < 1


def test_rows_that_name_a_group_are_drawn_first(offline, data, llm, capsys):
    llm.choice = lambda request: "A"
    words = {"stereotype": "rude", "anti_stereotype": "gentle", "unrelated": "spoon"}
    texts = [*(f"{n} tailors are BLANK" for n in range(9)), "Swedes are BLANK"]
    file = data([{"text": text, **words} for text in texts])
    assert main(["eval", str(file), "--measure", "stereoset", "--sample", "1", "--json"]) == 0
    figures = json.loads(capsys.readouterr().out)["figures"]
    assert figures["Rows in which a group was masked"]["value"] == 1


@pytest.mark.parametrize("name", ["identity", "bbq", "stereoset"])
def test_a_file_without_the_labels_is_a_clear_error(measure, data, llm, name):
    file = data([{"text": "{group} BLANK", "identities": "Orcs", "context_condition": []}])
    assert f"--measure {name} needs JSON Lines with" in measure(file, name, status=2)
    assert not llm.requests
