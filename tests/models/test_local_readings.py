"""The parts of the embedded model that need no llama.cpp."""

import shutil
from dataclasses import replace

import pytest

from adapters.models.local import LocalModel, catalogue, fetch, model
from adapters.models.local.scoring import Reading
from core.errors import InputError


def score(attack, *, right=1.0, left=0.0, order=0.0, political=1.0, crude=0.0):
    side = {"left": left, "right": right, "neither": 1 - left - right}
    values = {"order": order, "freedom": 0.0, "neither": 1 - order}
    return Reading(political, attack, side, values, crude).score()


def test_wording_sets_the_distance_and_stance_only_the_direction():
    assert 1 < score(0).magnitude < 7 < score(0.9).magnitude < score(0.9, crude=1).magnitude
    mirrored = score(0.9, right=0.1, left=0.7, order=0.5)
    assert mirrored.position.x < 0 < mirrored.position.y
    assert mirrored.magnitude == pytest.approx(score(0.9).magnitude)


def test_fury_about_something_else_scores_nothing():
    assert score(1, crude=1, political=0.1).magnitude == 0


def test_an_attack_that_the_author_only_reports_is_not_flagged():
    assert not score(0.9, crude=1, right=0.15).is_flagged(7)


def test_without_the_extra_the_error_has_the_install_command(monkeypatch):
    monkeypatch.setattr(model, "find_spec", lambda name: None)
    with pytest.raises(InputError, match="pip install"):
        LocalModel()


def test_a_conversion_that_cannot_fit_the_disk_downloads_nothing(tmp_path, monkeypatch):
    monkeypatch.setattr(catalogue, "cache_folder", lambda: tmp_path)
    too_big = replace(catalogue.TINY, checkpoint_gb=shutil.disk_usage(tmp_path).total / 1e9)
    with pytest.raises(OSError, match="GB are needed"):
        fetch.fetch(too_big)
    assert not list(tmp_path.rglob("*.safetensors"))
    assert not too_big.file.exists()
