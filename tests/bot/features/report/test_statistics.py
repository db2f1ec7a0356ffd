import random

import numpy as np
import pytest

from bot import wording
from bot.features.report import wording as report_wording
from bot.features.report.analysis import (
    MOST_ARROWS,
    Arrow,
    Change,
    Finding,
    advise,
    compare_sides,
    lay_out,
)
from bot.features.report.outlook import Day, Outlook, outlook
from core.compass import Position


def rulings(x, *, confirmed=0, dismissed=0):
    return [(x, True)] * confirmed + [(x, False)] * dismissed


def sides(decided):
    posts = np.array([(x, 0) for x, _ in decided])
    return compare_sides(posts, np.array([confirmed for _, confirmed in decided]))


def test_the_gap_matches_newcombes_worked_example():
    decided = rulings(-8, confirmed=56, dismissed=14) + rulings(8, confirmed=48, dismissed=32)
    across, up = sides(decided)
    assert across.gap == pytest.approx((0.0524, 0.3339), abs=1e-4)
    assert "Worth a look: moderators confirmed 80% of left flags and 60%" in report_wording.finding(
        across
    )
    assert (up.first.rate.n, up.second.rate.n) == (0, 0)


def test_a_small_side_is_not_compared_however_large_the_gap():
    across, _ = sides(rulings(-8, confirmed=19) + rulings(8, dismissed=200))
    assert across.finding is Finding.TOO_FEW
    assert "19 and 200" in report_wording.finding(across)


def test_equal_treatment_rarely_raises_an_alarm():
    draw = random.Random(1)

    def finding():
        return sides([(x, draw.random() < 0.7) for x in [-8] * 60 + [8] * 40])[0].finding

    assert 0.03 < [finding() for _ in range(1000)].count(Finding.GAP) / 1000 < 0.07


def test_weeks_that_differ_only_by_their_bursts_are_rarely_called_better_or_worse():
    draw = random.Random(1)

    def week():
        bursts = (sum(draw.randint(1, 15) for _ in range(draw.randint(0, 2))) for _ in range(7))
        return [Day(500, draw.randint(0, 4) + burst) for burst in bursts]

    assert (
        0.93 < [outlook(week(), week()) for _ in range(1000)].count(Outlook.UNCLEAR) / 1000 < 0.98
    )


@pytest.mark.parametrize(
    ("decided", "change"),
    [
        (rulings(7.2, dismissed=29), None),
        (rulings(7.2, confirmed=30, dismissed=5), None),
        (rulings(7.2, confirmed=14, dismissed=16), None),
        (rulings(7.9, confirmed=2, dismissed=18) + rulings(9, confirmed=20), Change(8, 2, 18)),
        (rulings(6.7, confirmed=9, dismissed=1) + rulings(8, confirmed=25), Change(6.5, 9, 1)),
        (rulings(2, confirmed=40), None),
    ],
    ids=["too few", "fits", "unclear", "raise", "lower", "misses far below"],
)
def test_a_threshold_is_suggested_only_on_clear_evidence(decided, change):
    assert advise(*map(np.array, zip(*decided, strict=True)), 7).change == change


def test_a_few_rewrites_each_get_an_arrow_and_many_are_averaged():
    left, right = Arrow(Position(-8, 0), Position(-1, 0)), Arrow(Position(8, 0), Position(2, 0))
    moves = np.array([(8, 0, 2, 0), (-8, 0, -1, 0)])
    assert lay_out(moves[:, :2], moves).arrows == (right, left)

    moves = np.array([(-8, 0, -1, 0)] * MOST_ARROWS + [(8, 0, 2, 0), (9, 0, 0, 0)])
    crowded = lay_out(moves[:, :2], moves)
    assert crowded.arrows == (Arrow(Position(8.5, 0), Position(1, 0)), left)
    assert sum(dot.posts for dot in crowded.dots) == len(moves)


def test_an_arrow_of_no_length_is_not_drawn():
    assert Arrow(Position(8, 0), Position(8, 0)).tip is None


def test_rounding_never_turns_some_into_none_or_all():
    assert [report_wording.percent(p) for p in (0, 0.001, 0.999, 1)] == ["0%", "1%", "99%", "100%"]
    assert wording.dollars(0.0004) == "under $0.01"
    assert [report_wording.compact(n) for n in (999, 9_960, 999_700)] == ["999", "10k", "1.0M"]
