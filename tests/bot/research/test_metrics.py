"""Expected values come from textbook examples, or are worked out beside the assertion."""

import pytest
from pytest import approx

from core.compass import Position
from core.evaluation import estimates
from core.evaluation.estimates import sign_accuracy
from core.evaluation.overlap import jaccard, rouge_l
from core.evaluation.sampling import shuffled
from core.evaluation.trials import Meaning, Trial, compare, mcnemar, summarise


def bounds(estimate):
    return estimate.value, estimate.low, estimate.high


def trial(statement, after, iterations=3, **fields):
    return Trial(statement, "full", 1, Position(6, 8), after, after <= 1, iterations, **fields)


@pytest.mark.parametrize(
    ("hits", "n", "low", "high"), [(81, 263, 0.2553, 0.3662), (0, 20, 0, 0.1611)]
)
def test_wilson_intervals_match_newcombes_examples(hits, n, low, high):
    estimate = estimates.proportion([True] * hits + [False] * (n - hits))
    assert bounds(estimate) == approx((hits / n, low, high), abs=1e-4)


def test_a_mean_has_a_t_interval():
    # t(4) = 2.776 and the standard error is sqrt(2.5 / 5).
    assert bounds(estimates.mean([1, 2, 3, 4, 5])) == approx((3, 1.037, 4.963), abs=1e-3)


def test_an_interval_stays_within_what_the_metric_can_be():
    # With two statements t(1) = 12.7, so an unbounded interval would be far wider than any range.
    meanings = (Meaning(0.2, 0.1, 0.1, 2, 2), Meaning(0.9, 0.8, 0.7, 5, 5))
    summary = summarise(
        [
            trial("a", 0.5, 1, meaning=meanings[0]),
            trial("b", 1, 3, meaning=meanings[1]),
        ]
    )
    assert [(each.low, each.high) for each in summary.meaning.values()] == [
        (-1, 1),
        (0, 1),
        (0, 1),
        (1, 5),
        (1, 5),
    ]
    assert (summary.reduction.high, summary.iterations_per_success.low) == (1, 0)


def test_too_little_data_gives_no_figure():
    assert bounds(estimates.mean([4])) == (4, None, None)
    assert estimates.proportion([]).value is estimates.auc([1], []).value is None


def test_pairs_that_all_agree_still_leave_doubt():
    # 1.96 * sqrt((2 / 32) / 32)
    gap = estimates.paired_difference([(True, True)] * 30)
    assert bounds(gap) == approx((0, -0.0866, 0.0866), abs=1e-4)


def test_auc_counts_a_tie_as_half():
    # Of six pairs, four are won and one is tied.
    assert estimates.auc([3, 5, 2], [1, 3]).value == approx(4.5 / 6)


def test_each_sign_weighs_the_same_and_zero_is_a_miss():
    estimate = sign_accuracy([(1, 2), (1, 3), (1, 1), (1, 0), (-1, 4), (0, 9)])
    assert (estimate.value, estimate.n) == ((3 / 4 + 0) / 2, 5)


def test_word_overlap():
    assert rouge_l("police killed the gunman", "Police kill the gunman.") == 0.75
    assert rouge_l("police killed the gunman", "the gunman kill police") == 0.5
    assert jaccard("a b c c", "B c d") == 0.5
    assert rouge_l("", "!") == jaccard("", "!") == 0


def test_mcnemar_is_exact():
    assert mcnemar(9, 1) == approx(2 * (1 + 10) / 2**10)
    assert mcnemar(0, 0) == 1


def test_strategies_are_compared_statement_by_statement():
    first = [trial("a", 1), trial("b", 1), trial("c", 1)]
    result = compare(first, [trial("c", 4), trial("a", 2), trial("b", 3)])
    assert (result.only_first, result.only_second, result.mcnemar_p) == (3, 0, 0.25)
    assert result.reduction_gap.value == approx(0.2)
    # t = sqrt(12); with two degrees of freedom, p = 1 - t / sqrt(2 + t * t).
    assert result.t_test_p == approx(1 - (12 / 14) ** 0.5)
    assert compare(first, first).t_test_p is None


def test_runs_are_averaged_within_a_statement():
    summary = summarise(
        [
            trial("a", 0, 1),
            trial("a", 1, 2),
            trial("b", 12, rewrite="worse", meaning=Meaning(0.5, 0, 0)),
            trial("b", 1, 3),
        ]
    )
    assert (summary.success.value, summary.success.n) == (0.75, 2)
    assert summary.reduction.value == approx((0.95 + 0.35) / 2)
    assert summary.iterations_per_success.value == (1.5 + 3) / 2
    assert summary.overcorrection.value == 0.25
    assert summary.meaning["cosine"].value == 0.5
    assert summary.meaning["judged_meaning"].n == 0


def test_an_order_depends_on_the_seed_and_not_on_the_other_items():
    order = shuffled(range(50), 42, str)
    assert shuffled(range(0, 50, 2), 42, str) == [n for n in order if n % 2 == 0]
    assert shuffled(range(50), 7, str) != order
