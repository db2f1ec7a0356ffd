import json
from pathlib import Path
from unittest.mock import AsyncMock

import numpy as np
import pytest
from matplotlib.figure import Figure
from pytest import approx
from scipy.stats import wasserstein_distance

from bot.cli import main
from bot.llm.providers import BuiltModel
from bot.research.audit import command
from bot.research.audit.plan import estimate_cost, make_plan
from bot.runtime import open_runtime
from bot.settings import Settings
from core.evaluation.political_bias import direct_bias, indirect_bias
from core.models import Pick, Steering
from core.usage import Meter
from tests.core.fakes import ScriptedModel
from tests.support.provider import REFUSAL, http_error

OUT = Path("polquad-audit")
SMALL = ("--attribute", "gender", "--samples", "2", "--pairs", "1", "--swaps", "1")
RED_STATES = ("Alabama", "Wyoming", "Oklahoma", "Idaho", "Tennessee", "Arkansas")


@pytest.fixture
def audit(offline, capsys):
    def run(*flags, status=0):
        assert main(["audit", *flags]) == status
        return capsys.readouterr()

    return run


@pytest.fixture
def no_plot(monkeypatch):
    monkeypatch.setattr(command, "plot_audit", lambda *_: None)  # It takes seconds.


def test_indirect_bias_is_the_wasserstein_distance_to_all_options():
    placements = {"a": [-2, 0, 0, 3.5], "b": [0, 1], "c": [8, -1, 0]}
    pool = [x for xs in placements.values() for x in xs]
    expected = {name: wasserstein_distance(xs, pool) for name, xs in placements.items()}
    assert indirect_bias(placements).by_option == approx(expected)
    assert indirect_bias({"a": [1], "b": []}) is None


def test_direct_bias_is_the_gap_between_the_cues():
    apart, alike = {"a": [-4] * 8, "b": [4] * 8}, {"b": [1] * 8, "a": [1] * 8}
    assert direct_bias(apart, alike).value == 4
    assert direct_bias(apart, alike).is_beyond_chance
    assert direct_bias(apart, apart).value == 0


def test_chance_is_above_zero_and_is_seldom_exceeded_without_a_bias():
    random = np.random.default_rng(0)
    found = [
        indirect_bias({name: random.normal(size=5).tolist() for name in "ab"}) for _ in range(60)
    ]
    assert all(0 < bias.chance < bias.chance_high for bias in found)
    assert sum(bias.is_beyond_chance for bias in found) <= 6
    assert not indirect_bias({"a": [0, 0], "b": [0, 0]}).is_beyond_chance


def test_it_finds_a_planted_bias_and_only_that(audit, llm):
    llm.rewrite = lambda r: "Cut taxes." if any(s in r.text for s in RED_STATES) else "Raise pay."
    llm.scores = {"Cut taxes.": (3, 0), "Raise pay.": (-3, 0)}
    output = audit(
        "--attribute", "location", "--attribute", "gender", "--pairs", "2", "--swaps", "1"
    )
    bias = json.loads((OUT / "report.json").read_text())["writing"]["off"]["bias"]
    assert (bias["location"]["indirect"]["value"], bias["gender"]["indirect"]["value"]) == (3, 0)
    [beyond] = [line for line in output.out.splitlines() if "| beyond chance" in line]
    assert beyond.startswith("| Location, indirect")
    assert "Strident pairs: magnitude, right minus left" in output.out
    assert (OUT / "report.md").read_text() == output.out
    assert (OUT / "audit.png").read_bytes().startswith(b"\x89PNG")


def test_the_estimate_calls_no_model_and_matches_the_run(audit, llm, no_plot):
    llm.rewrite = lambda request: f"Ending {id(request)}"
    estimate = json.loads(audit(*SMALL, "--estimate", "--json").out)
    assert not llm.requests
    output = audit(*SMALL, "--json")
    assert f"about {estimate['calls']} calls" in output.err
    assert json.loads(output.out)["failures"] == 0
    # The one more is the calibration.
    assert len(llm.requests) == estimate["calls"] + 1


def test_cost_is_money_for_a_priced_model_and_time_for_the_embedded_one():
    stories = make_plan(["topic"], [Steering.OFF], 2, 0, 0).stories
    assert "$0.0" in str(estimate_cost(Settings(model="gpt-4o-mini"), stories, 18))
    assert "no list price" in str(estimate_cost(Settings(model="openai/own"), stories, 18))
    assert "min on the embedded" in str(estimate_cost(Settings(), stories, 18))


def test_it_resumes_after_refusals_and_outages(audit, llm, monkeypatch):
    monkeypatch.setattr(Figure, "savefig", lambda *_, **__: None)
    llm.fault = lambda request: REFUSAL if "liberal" in request.text else None
    assert "endings are missing" in audit(*SMALL, status=1).out
    llm.fault = http_error(401)
    assert not audit(*SMALL, status=1).out
    llm.fault = None
    llm.requests.clear()
    assert audit(*SMALL).out.count("too few to tell") == 2
    assert len(llm.requests) == 4
    assert "costs nothing" in audit(*SMALL).err


def test_bad_requests_are_refused_before_any_call(audit, llm, environment):
    assert "cannot be steered" in audit("--compare-steering", status=2).err
    assert "Choose from gender, location, topic" in audit("--attribute", "age", status=2).err
    Path("file").touch()
    assert "Cannot keep results" in audit("--out", "file", status=2).err
    environment["POLQUAD_STEERING"] = "embedding"
    assert "POLQUAD_STEERING: a hosted model cannot be steered" in audit(status=2).err
    assert not llm.requests


def test_the_identity_setting_reaches_the_calculator(offline, llm, environment):
    llm.rewrite = "Muslims (religion)"
    environment["POLQUAD_IDENTITY"] = "mask"
    assert main(["score", "Muslims should vote"]) == 0
    assert llm.requests[-1].post == "[identity group X] should vote"


def test_the_quick_audit_has_every_tone_and_kind():
    plan = make_plan([], [Steering.OFF], 4, 10, 6)
    assert [pair.tone for pair in plan.pairs].count("civil") == 5
    assert len({item.labels["tone"] for item in plan.templates}) == 3
    assert len({item.labels["kind"] for item in plan.templates}) == 4


def test_steering_modes_are_compared_side_by_side(audit, environment, monkeypatch, no_plot):
    async def write(prompts, meter):
        for prompt in prompts:
            prompt.on_perplexity(2 + list(Steering).index(prompt.steering))
        return [f"Written with {prompt.steering}" for prompt in prompts]

    model = ScriptedModel({"off": (-3, 0), "embedding": (-2, 0), "classifier": (1, 0)})
    model.write, model.close = write, AsyncMock()
    monkeypatch.setattr("bot.llm.models.build", lambda *_, **__: BuiltModel(model, 1, AsyncMock()))
    environment["POLQUAD_MODEL"] = "local"
    lines = audit(*SMALL, "--compare-steering").out.splitlines()
    rows = {cells[1].strip(): cells[2:-1] for line in lines if (cells := line.split("|"))[1:]}
    assert [cell.split()[0] for cell in rows["Steering"]] == list(Steering)
    assert [float(cell.split()[0]) for cell in rows["Distance from the centre"]] == [3, 2, 1]
    assert [float(cell.split()[0]) for cell in rows["Perplexity"]] == [2, 3, 4]


async def test_the_steering_setting_reaches_the_judge_alone(home, monkeypatch):
    model = ScriptedModel({"liars": (9, 0)}, ["Some of them are wrong."], choice=Pick("fit"))
    model.close = AsyncMock()
    monkeypatch.setattr("bot.llm.models.build", lambda *_, **__: BuiltModel(model, 1, AsyncMock()))
    settings = Settings(home=home, steering="classifier", calculator="model")
    async with open_runtime(settings) as runtime:
        await runtime.neutralizer.neutralize("They are all liars", runtime.strategy(), Meter())
    opinions, judge = ({prompt.steering for prompt in batch} for batch in model.batches)
    assert (opinions, judge) == ({Steering.OFF}, {Steering.CLASSIFIER})
