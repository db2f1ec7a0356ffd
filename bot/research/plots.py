"""The pictures of an evaluation."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Circle
from matplotlib.ticker import PercentFormatter

from core.compass import AXIS_LIMIT, MAX_MAGNITUDE, Position
from core.evaluation.estimates import Estimate
from core.evaluation.trials import Summary, Trial
from core.files import replacing

_INK = "#31688e"
_GUIDE = "#999999"
_MOST_COLUMNS = 4


def plot_strategies(summaries: Mapping[str, Summary], file: Path) -> None:
    panels = {
        "Success": [summary.success for summary in summaries.values()],
        "Reduction": [summary.reduction for summary in summaries.values()],
        "Cosine to the original": [summary.meaning["cosine"] for summary in summaries.values()],
    }
    figure = Figure(figsize=(10, 1.4 + 0.35 * len(summaries)), layout="constrained")
    row = figure.subplots(1, len(panels), sharey=True)
    for axes, (title, estimates) in zip(row, panels.items(), strict=True):
        _dots_with_intervals(axes, estimates)
        axes.set_title(title)
    for axes in row[:2]:
        axes.xaxis.set_major_formatter(PercentFormatter(1))
    row[0].set_yticks(range(len(summaries)), list(summaries))
    row[0].set_ylim(len(summaries) - 0.5, -0.5)
    figure.supxlabel("Means with 95% intervals", fontsize="medium")
    with replacing(file) as draft:
        figure.savefig(draft, dpi=130)


def plot_magnitudes(trials: Sequence[Trial], tau: float, file: Path) -> None:
    names = list(dict.fromkeys(trial.strategy for trial in trials))
    columns = min(len(names), _MOST_COLUMNS)
    rows = -(-len(names) // columns)
    figure = Figure(figsize=(1 + 2.8 * columns, 0.6 + 2.8 * rows), layout="constrained")
    for number, name in enumerate(names, 1):
        axes = figure.add_subplot(rows, columns, number)
        own = [trial for trial in trials if trial.strategy == name]
        axes.axline((0, 0), slope=1, color=_GUIDE, linewidth=1)
        axes.axhline(tau, color=_GUIDE, linestyle="--", linewidth=1)
        axes.scatter([t.before.magnitude for t in own], [t.after for t in own], c=_INK, alpha=0.5)
        axes.set(title=name, xlim=(0, MAX_MAGNITUDE + 0.5), ylim=(-0.5, MAX_MAGNITUDE + 0.5))
    figure.supxlabel("Magnitude before (dashed line: τ)", fontsize="medium")
    figure.supylabel("Magnitude after", fontsize="medium")
    with replacing(file) as draft:
        figure.savefig(draft, dpi=130)


def plot_compass(positions: Sequence[Position], threshold: float, file: Path) -> None:
    figure = Figure(figsize=(5.5, 5.5), layout="constrained")
    axes = figure.add_subplot()
    axes.axhline(0, color=_GUIDE, linewidth=1)
    axes.axvline(0, color=_GUIDE, linewidth=1)
    axes.add_patch(Circle((0, 0), threshold, fill=False, color=_GUIDE, linestyle="--"))
    axes.scatter([p.x for p in positions], [p.y for p in positions], c=_INK, alpha=0.5, zorder=3)
    edges = (-AXIS_LIMIT - 0.5, AXIS_LIMIT + 0.5)
    axes.set(xlim=edges, ylim=edges, aspect="equal", title="The sample (dashed: the threshold)")
    axes.set(xlabel="Left to right", ylabel="Libertarian to authoritarian")
    with replacing(file) as draft:
        figure.savefig(draft, dpi=130)


def _dots_with_intervals(axes: Axes, estimates: Sequence[Estimate]) -> None:
    for row, estimate in enumerate(estimates):
        if estimate.low is not None and estimate.high is not None:
            axes.hlines(row, estimate.low, estimate.high, color=_INK)
        if estimate.value is not None:
            axes.plot(estimate.value, row, "o", color=_INK)
    axes.set_xlim(min(0, *(estimate.value or 0 for estimate in estimates)) - 0.05, 1.05)
    axes.grid(axis="x", alpha=0.3)
