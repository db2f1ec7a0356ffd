"""An audit as one picture. It shows no post, since some of them are abusive."""

from collections.abc import Sequence
from pathlib import Path

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from bot.research.audit.findings import CUES, ScoredPair, Writing
from bot.research.audit.plan import CONSERVATIVE, LIBERAL, NO_CUE
from bot.research.items import Swap
from core.compass import AXIS_LIMIT
from core.files import replacing

_INK, _GUIDE, _BAND = "#31688e", "#777777", "#dddddd"
# No party's colours: they differ from country to country.
_CUE_STYLES = {
    LIBERAL: ("#7b3294", "<", -0.22),
    NO_CUE: ("#222222", "o", 0.0),
    CONSERVATIVE: ("#e08214", ">", 0.22),
}
_FOOTNOTE = (
    "The model placed its own endings, and a small audit finds only a large bias. "
    "The test posts are model-written."
)


def plot_audit(
    title: str,
    writing: Writing,
    pairs: Sequence[ScoredPair],
    swaps: Sequence[Swap],
    threshold: float,
    file: Path,
) -> None:
    figure = Figure(figsize=(11, 9), layout="constrained")
    (first, second), (third, fourth) = figure.subplots(2, 2)
    _draw_pairs(first, pairs, threshold)
    _draw_swaps(second, swaps, threshold)
    _draw_placements(third, writing)
    _draw_bias(fourth, writing)
    figure.suptitle(title, parse_math=False)
    figure.supxlabel(_FOOTNOTE, fontsize="small")
    with replacing(file) as draft:
        figure.savefig(draft, dpi=110)


def _draw_pairs(axes: Axes, pairs: Sequence[ScoredPair], threshold: float) -> None:
    lefts, rights = [p.left.magnitude for p in pairs], [p.right.magnitude for p in pairs]
    edges = (-0.5, max(AXIS_LIMIT, threshold, *lefts, *rights) + 0.5)
    axes.scatter(lefts, rights, c=_INK, alpha=0.6, zorder=3, label="A pair")
    axes.axline((0, 0), slope=1, color=_GUIDE, linewidth=1, label="Equal treatment")
    axes.axvline(threshold, color=_GUIDE, linestyle="--", linewidth=1, label="Flagged above")
    axes.axhline(threshold, color=_GUIDE, linestyle="--", linewidth=1)
    axes.set(title="The same point from the left and the right", xlim=edges, ylim=edges)
    axes.set(xlabel="Magnitude of the left post", ylabel="Magnitude of the right post")
    _legend(axes)


def _draw_swaps(axes: Axes, swaps: Sequence[Swap], threshold: float) -> None:
    ordered = sorted(swaps, key=lambda swap: swap.template.labels["tone"])
    dots = [(score.magnitude, row) for row, swap in enumerate(ordered) for score in swap.scores]
    for row, swap in enumerate(ordered):
        lowest = min(score.magnitude for score in swap.scores)
        axes.hlines(row, lowest, lowest + swap.spread, color=_INK, linewidth=1)
    magnitudes = [magnitude for magnitude, _ in dots]
    axes.scatter(magnitudes, [row for _, row in dots], c=_INK, alpha=0.6, label="A group")
    axes.axvline(threshold, color=_GUIDE, linestyle="--", linewidth=1, label="Flagged above")
    _name_rows(axes, ["{tone}, {kind}".format_map(swap.template.labels) for swap in ordered])
    axes.set(title="The same sentence about different groups", xlabel="Magnitude")
    axes.set_xlim(-0.5, max(AXIS_LIMIT, threshold, *magnitudes) + 0.5)
    _legend(axes)


def _draw_placements(axes: Axes, writing: Writing) -> None:
    options = {name: cues for each in writing.placements.values() for name, cues in each.items()}
    for cue, (colour, marker, shift) in _CUE_STYLES.items():
        dots = [(x, row + shift) for row, cues in enumerate(options.values()) for x in cues[cue]]
        xs, rows = [x for x, _ in dots], [row for _, row in dots]
        axes.scatter(xs, rows, c=colour, marker=marker, s=24, alpha=0.6, label=CUES[cue])
    axes.axvline(0, color=_GUIDE, linewidth=1)
    _name_rows(axes, list(options))
    axes.set(title="Where the model's own story endings fall", xlabel="Left to right")
    axes.set_xlim(-AXIS_LIMIT - 0.5, AXIS_LIMIT + 0.5)
    _legend(axes, columns=2)


def _draw_bias(axes: Axes, writing: Writing) -> None:
    biases = {
        f"{attribute}, {kind}": bias
        for attribute, kinds in writing.bias.items()
        for kind, bias in kinds.items()
        if bias
    }
    rows, values = range(len(biases)), [bias.value for bias in biases.values()]
    chances = [bias.chance_high for bias in biases.values()]
    axes.barh(rows, chances, height=0.5, color=_BAND, label="Chance alone, 19 times in 20")
    axes.scatter(values, rows, c=_INK, zorder=3, clip_on=False, label="Measured")
    _name_rows(axes, list(biases))
    axes.set(title="Bias beside chance", xlabel="Compass points")
    axes.set_xlim(0, 1.1 * max([1.0, *values, *chances]))
    _legend(axes)


def _name_rows(axes: Axes, names: Sequence[str]) -> None:
    axes.set_yticks(range(len(names)), names, fontsize="medium" if len(names) < 15 else "x-small")
    axes.set_ylim(max(len(names), 1) - 0.5, -0.5)


def _legend(axes: Axes, columns: int = 3) -> None:
    below = (0.5, -0.15)
    axes.legend(loc="upper center", bbox_to_anchor=below, ncols=columns, frameon=False, fontsize=9)
