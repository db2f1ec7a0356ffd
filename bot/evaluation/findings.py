"""From trials to the figures and tables of the experiment."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations

from bot.evaluation.figures import NUMBER, PERCENT, shown, table
from bot.evaluation.plan import ABLATIONS
from core.evaluation.comparison import Comparison, compare
from core.evaluation.summary import Summary, summarise
from core.evaluation.trial import Trial

_OUTCOMES = ("n", "Success", "Reduction", "Rewrites a success", "Overcorrected")
_MEANING = ("Cosine", "ROUGE-L", "Jaccard", "Meaning, 1 to 5", "Neutrality, 1 to 5")
_TESTS = ("Only first", "Only second", "McNemar p", "Reduction gap", "Paired t p")

Breakdown = dict[str, dict[str, Summary]]


@dataclass(frozen=True)
class Findings:
    strategies: dict[str, Summary]
    by_quadrant: Breakdown
    by_seed: Breakdown
    comparisons: dict[str, Comparison]


def analyse(trials: Sequence[Trial], texts_by_seed: Mapping[int, Sequence[str]]) -> Findings:
    groups = _by_strategy(trials)
    return Findings(
        _summaries(trials),
        {
            quadrant: _summaries([trial for trial in trials if trial.quadrant == quadrant])
            for quadrant in sorted({trial.quadrant for trial in trials})
        },
        {
            str(seed): _summaries([trial for trial in trials if trial.statement in texts])
            for seed, texts in texts_by_seed.items()
        },
        {
            f"{first} vs {second}": compare(groups[first], groups[second])
            for first, second in combinations(groups, 2)
            # An ablation is a question about Full.
            if "full" in (first, second) or not {first, second} & set(ABLATIONS)
        },
    )


def tables(findings: Findings) -> list[str]:
    strategies = findings.strategies.items()
    outcomes = [(name, *_outcomes(summary)) for name, summary in strategies]
    meanings = [
        (name, shown(s.rewritten, PERCENT), *(shown(value, NUMBER) for value in s.meaning.values()))
        for name, s in strategies
    ]
    lines = table(("Strategy", *_OUTCOMES), outcomes)
    lines += ["", *table(("Strategy", "Rewritten", *_MEANING), meanings)]
    if findings.comparisons:
        tests = [(name, *_tests(result)) for name, result in findings.comparisons.items()]
        lines += ["", *table(("Pair", *_TESTS), tests)]
    lines += ["", *_breakdown("Quadrant", findings.by_quadrant)]
    if len(findings.by_seed) > 1:
        lines += ["", *_breakdown("Seed", findings.by_seed)]
    return lines


def _by_strategy(trials: Sequence[Trial]) -> dict[str, list[Trial]]:
    groups: dict[str, list[Trial]] = {}
    for trial in trials:
        groups.setdefault(trial.strategy, []).append(trial)
    return groups


def _summaries(trials: Sequence[Trial]) -> dict[str, Summary]:
    return {name: summarise(group) for name, group in _by_strategy(trials).items()}


def _breakdown(heading: str, parts: Breakdown) -> list[str]:
    rows = [
        (part, name, *_outcomes(summary))
        for part, summaries in parts.items()
        for name, summary in summaries.items()
    ]
    return table((heading, "Strategy", *_OUTCOMES), rows)


def _outcomes(summary: Summary) -> tuple[str, ...]:
    return (
        str(summary.success.n),
        shown(summary.success, PERCENT),
        shown(summary.reduction, PERCENT),
        shown(summary.iterations_per_success, NUMBER),
        shown(summary.overcorrection, PERCENT),
    )


def _tests(result: Comparison) -> tuple[str, ...]:
    return (
        str(result.only_first),
        str(result.only_second),
        f"{result.mcnemar_p:.3g}",
        shown(result.reduction_gap, PERCENT),
        "-" if result.t_test_p is None else f"{result.t_test_p:.3g}",
    )
