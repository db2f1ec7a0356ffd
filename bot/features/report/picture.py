"""The picture for chat: the compass beside the trend."""

import io

from matplotlib.axes import Axes
from matplotlib.collections import PatchCollection
from matplotlib.figure import Figure
from matplotlib.patches import Circle

from bot.features.report import wording
from bot.features.report.analysis import Compass
from bot.features.report.figures import Report
from core.compass import AXIS_LIMIT

# The page's light colours.
_INK, _SOFT, _RULE, _FIELD = "#1d1b24", "#5d5a69", "#dedce5", "#f3f1f7"
_POST, _PAST, _REWRITE = "#6746b0", "#a08fcb", "#a35f00"
_EDGE = AXIS_LIMIT + 0.6
# Chat shows a picture small, so it has fewer weeks and larger type than the page.
_WEEKS_DRAWN = 8
_TYPE_SIZE = 12


def render_picture(report: Report) -> bytes:
    """It draws no name, so nothing untrusted reaches matplotlib's markup or fonts."""
    figure = Figure(figsize=(9, 5), dpi=120, facecolor="white")
    figure.text(0.04, 0.92, wording.headline(report), size=18, weight="bold", color=_INK)
    figure.text(0.04, 0.86, wording.dates(report), size=_TYPE_SIZE, color=_SOFT)
    if report.compass and report.compass.dots:
        _draw_compass(figure.add_axes((0.06, 0.15, 0.38, 0.62)), report.compass, report.threshold)
        _draw_trend(figure.add_axes((0.52, 0.18, 0.45, 0.57)), report)
        _draw_key(figure, report.compass, report.threshold)
    else:
        _draw_trend(figure.add_axes((0.04, 0.14, 0.92, 0.58)), report)
    picture = io.BytesIO()
    figure.savefig(picture, format="png")
    return picture.getvalue()


def _draw_compass(axes: Axes, compass: Compass, threshold: float) -> None:
    axes.set(xlim=(-_EDGE, _EDGE), ylim=(-_EDGE, _EDGE), xticks=[], yticks=[], aspect="equal")
    axes.set_facecolor(_FIELD)
    axes.spines[:].set_visible(False)
    axes.axhline(0, color=_RULE, zorder=0)
    axes.axvline(0, color=_RULE, zorder=0)
    axes.add_patch(Circle((0, 0), threshold, fill=False, color=_SOFT, linestyle="--"))
    sides = (("Left", -1, 0), ("Right", 1, 0), ("Authoritarian", 0, 1), ("Libertarian", 0, -1))
    for name, x, y in sides:
        place = (_EDGE + 0.9) * x, (_EDGE + 0.9) * y
        axes.text(
            *place, name, rotation=-90 * x, ha="center", va="center", size=_TYPE_SIZE, color=_SOFT
        )
    dots = [Circle((dot.position.x, dot.position.y), dot.radius) for dot in compass.dots]
    axes.add_collection(PatchCollection(dots, facecolor=_POST, alpha=0.8))
    style = {"arrowstyle": "-|>", "color": _INK, "alpha": 0.75, "shrinkA": 0, "shrinkB": 0}
    for arrow in compass.arrows:
        if tip := arrow.tip:
            axes.annotate("", (tip.x, tip.y), (arrow.post.x, arrow.post.y), arrowprops=style)
        ring = arrow.rewrite.x, arrow.rewrite.y
        axes.add_patch(Circle(ring, 0.24, fc="white", ec=_REWRITE, linewidth=1.6, zorder=4))


def _draw_key(figure: Figure, compass: Compass, threshold: float) -> None:
    entries = (
        (0.04, "● Post", _POST),
        (0.13, f"- - Threshold, {threshold:g}", _SOFT),
        (0.33, "○ Average rewrite" if compass.arrows_are_averages else "○ Rewrite", _REWRITE),
    )
    for left, label, colour in entries:
        figure.text(left, 0.03, label, size=_TYPE_SIZE, color=colour)


def _draw_trend(axes: Axes, report: Report) -> None:
    weeks = report.weeks[-_WEEKS_DRAWN:]
    flags = [week.messages.flagged for week in weeks]
    places = range(len(weeks))
    bars = axes.bar(places, flags, 0.7, color=[_PAST] * (len(weeks) - 1) + [_POST])
    labels = [wording.compact(w.messages.flagged) if w.messages.seen else "-" for w in weeks]
    axes.bar_label(bars, labels, padding=3, size=_TYPE_SIZE, color=_INK)
    days = [wording.short_day(week.monday).replace(" ", "\n") for week in weeks]
    axes.set_xticks(places, days, size=_TYPE_SIZE - 1, color=_SOFT)
    margin = 0.6 + max(0, 4 - len(weeks)) / 2
    axes.set(xlim=(-margin, len(weeks) - 1 + margin), ylim=(0, 1.15 * max([1, *flags])), yticks=[])
    axes.set_title("Flags by week", loc="left", size=_TYPE_SIZE + 1, weight="bold", color=_INK)
    axes.tick_params(length=0)
    axes.spines[["left", "top", "right"]].set_visible(False)
    axes.spines["bottom"].set_color(_SOFT)
