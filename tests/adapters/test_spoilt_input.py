import random

import pytest

from tests.adapters.fuzzing import TRIALS


@pytest.mark.parametrize("kind", TRIALS)
def test_spoilt_input_is_read_or_refused_and_never_crashes(kind, tmp_path):
    for seed in range(1, 400):
        TRIALS[kind](random.Random(seed), tmp_path)
