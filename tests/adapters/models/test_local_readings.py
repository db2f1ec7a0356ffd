"""The parts of the embedded model that need no llama.cpp."""

import os
import shutil
from dataclasses import replace
from unittest import mock

import gguf
import numpy as np
import pytest

from adapters.models.local import catalogue, fetch, model
from adapters.models.local.model import LocalModel
from adapters.models.local.reading import Reading
from bot.llm.providers import ModelChoice, try_model
from bot.settings import Settings
from core.errors import InputError, NotInstalledError, ProviderError
from core.scoring.reasons import is_flagged


def score(attack, *, right=1.0, left=0.0, order=0.0, political=1.0, **answers):
    side = {"left": left, "right": right, "neither": 1 - left - right}
    values = {"order": order, "freedom": 0.0, "neither": 1 - order}
    return Reading(political, attack, side, values, **answers).score()


def test_wording_sets_the_distance_and_stance_only_the_direction():
    assert 1 < score(0).magnitude < 7 < score(0.9).magnitude < score(0.9, crude=1).magnitude
    mirrored = score(0.9, right=0.1, left=0.7, order=0.5, more_power=0.99)
    assert mirrored.position.x < 0 < mirrored.position.y
    assert mirrored.magnitude == pytest.approx(score(0.9).magnitude)


def test_a_sweeping_opinion_lies_further_out_than_a_mild_one_but_is_not_flagged():
    assert 1 < score(0.002).magnitude < score(0.02).magnitude < score(0.06).magnitude < 7


def test_the_models_lean_towards_authority_is_taken_off():
    assert score(0, more_power=0.8).position.y < 0 < score(0, more_power=0.98).position.y


def test_a_veiled_threat_is_abusive_without_crude_words():
    assert score(0.2, threat=0.5).abusive and not score(0.9, crude=1, threat=0.1).abusive


def test_fury_about_something_else_scores_nothing():
    assert score(1, crude=1, political=0.1).magnitude == 0


def test_an_attack_that_the_author_only_reports_is_not_flagged():
    assert not is_flagged(score(0.9, crude=1, right=0.15), 7)


async def test_without_the_extra_the_error_has_the_install_command(monkeypatch):
    monkeypatch.setattr(model, "find_spec", lambda name: None)
    with pytest.raises(InputError, match="pip install"):
        await LocalModel().prepare()


def test_a_conversion_that_cannot_fit_the_disk_downloads_nothing(tmp_path, monkeypatch):
    monkeypatch.setattr(catalogue, "cache_folder", lambda: tmp_path)
    too_big = replace(catalogue.TINY, checkpoint_gb=shutil.disk_usage(tmp_path).total / 1e9)
    with pytest.raises(OSError, match="GB are needed"):
        fetch.fetch(too_big)
    assert not list(tmp_path.rglob("*.safetensors"))
    assert not too_big.file.exists()


@pytest.mark.parametrize("is_downloaded", [False, True])
async def test_a_processor_without_avx2_is_named_and_nothing_is_downloaded(
    tmp_path, monkeypatch, is_downloaded
):
    (tmp_path / "xllamacpp.py").write_text("import signal; signal.raise_signal(signal.SIGILL)")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=os.pathsep)
    monkeypatch.setattr(model, "find_spec", lambda name: True)
    monkeypatch.setattr(catalogue, "cache_folder", lambda: tmp_path)
    # So that a fetch could only fail.
    monkeypatch.setenv("XDG_CACHE_HOME", os.devnull)
    if is_downloaded:
        catalogue.DEFAULT.file.touch()
    with pytest.raises(InputError, match="AVX2"):
        await LocalModel(keep_prefixes=False).prepare()


async def test_a_model_file_that_is_cut_short_is_named(tmp_path, monkeypatch):
    monkeypatch.setattr(model, "find_spec", lambda name: True)
    writer = gguf.GGUFWriter(file := tmp_path / "cut.gguf", "llama")
    writer.add_tensor("weights", np.ones(1000, np.float32))
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
    os.truncate(file, 1000)
    with pytest.raises(InputError, match="cut short"):
        await try_model(ModelChoice("local", None), Settings(model_file=file))


@pytest.mark.parametrize(
    ("is_optional", "kind"), [(True, NotInstalledError), (False, ProviderError)]
)
async def test_a_failed_download_is_an_outage_only_if_the_model_is_needed(
    monkeypatch, is_optional, kind
):
    monkeypatch.setattr(model, "find_spec", lambda name: True)
    monkeypatch.setattr(model, "fetched", mock.AsyncMock(side_effect=ProviderError("No room")))
    with pytest.raises(kind, match="No room"):
        await LocalModel(is_optional=is_optional).prepare()
