"""The framing map's indices by outlet side, with and without the propaganda detector."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain, combinations
from typing import Any

from scipy import stats

from bot.research.figures import Figure, Report, table
from bot.research.items import Item, in_turn
from bot.research.studies import Study
from core.errors import BadReplyError, InputError
from core.evaluation.estimates import Estimate, mean, proportion
from core.evaluation.overlap import jaccard
from core.lens.article import accept
from core.lens.framing_map import FramingMap
from core.lens.reader import Lens
from core.text.locating import Locator
from core.usage import Meter

_SIDES = ("left", "center", "right")
_SCORE = ".3f"


@dataclass(frozen=True)
class Mapped:
    side: str
    full: FramingMap
    without_detector: FramingMap


_INDICES: dict[str, Callable[[Mapped], float | None]] = {
    "Divergence": lambda row: row.full.divergence,
    "Divergence without the detector": lambda row: row.without_detector.divergence,
    "Manipulation": lambda row: row.full.manipulation,
}


async def measure(study: Study) -> Report:
    labelled = [item for item in study.items if item.labels.get("bias_text") in _SIDES]
    usable = list(filter(_can_be_mapped, labelled))
    sample = study.draw(
        usable,
        "an article in `text`, and `bias_text` (left, center or right)",
        arranged=_sides_in_turn,
    )
    lens = study.runtime.models.main.lens(study.model)
    rows = await study.each("Mapping", partial(_mapped, lens), sample)
    counts = {side: sum(row.side == side for row in rows) for side in _SIDES}
    tests = list(_mann_whitney(rows))
    report = study.report(
        f"{len(rows)} articles ({', '.join(f'{n} {side}' for side, n in counts.items())})",
        [*_index_figures(rows), *_summary_figures(rows)],
        f"Left out as too long or too short: {len(labelled) - len(usable)}.",
        "Without the detector there is no manipulation index. The analysts never see its "
        "findings, so only the summary and its omission can change.",
        articles=counts,
        tests=tests,
    )
    cells = [(t["index"], t["sides"], f"{t['u']:g}", f"{t['p']:.3f}") for t in tests]
    report.lines += ["", *table(("Mann-Whitney test", "Sides", "U", "p, two-sided"), cells)]
    return report


async def _mapped(lens: Lens, item: Item) -> Mapped:
    """Each part is read once, and serves both maps."""
    article = accept(item.text)
    parts = [await lens.read_part(article, part, Meter()) for part in article.parts]
    bare = [replace(part, techniques=(), sentences_checked=0) for part in parts]
    maps = [await lens.conclude(article, each, Meter()) for each in (parts, bare)]
    # So that the article counts as a failure, and the next run asks again.
    if any(each.findings.incomplete_parts for each in maps):
        raise BadReplyError("The model gave no usable answer on a part of the article.")
    return Mapped(item.labels["bias_text"], *maps)


def _sides_in_turn(items: list[Item]) -> list[Item]:
    by_side = sorted(items, key=lambda item: _SIDES.index(item.labels["bias_text"]))
    return in_turn("bias_text", by_side)


def _can_be_mapped(item: Item) -> bool:
    try:
        accept(item.text)
    except InputError:
        return False
    return True


def _values(rows: Sequence[Mapped], index: str, side: str) -> list[float]:
    values = (_INDICES[index](row) for row in rows if row.side == side)
    return [value for value in values if value is not None]


def _index_figures(rows: Sequence[Mapped]) -> Iterator[Figure]:
    for index in _INDICES:
        for side in _SIDES:
            yield Figure(f"{index}: {side}", _mean_share(_values(rows, index, side)), _SCORE)


def _mean_share(values: Sequence[float]) -> Estimate:
    return mean(values, least=0.0, most=1.0)


def _mann_whitney(rows: Sequence[Mapped]) -> Iterator[dict[str, Any]]:
    for index in _INDICES:
        for sides in combinations(_SIDES, 2):
            groups = [_values(rows, index, side) for side in sides]
            if all(groups):
                u, p = stats.mannwhitneyu(*groups)
                # SciPy gives no number when every value is the same.
                p = float(p) if len(set(chain(*groups))) > 1 else 1.0
                yield {"index": index, "sides": " and ".join(sides), "u": float(u), "p": p}


def _summary_figures(rows: Sequence[Mapped]) -> Iterator[Figure]:
    """On the articles in which the detector found something."""
    pairs = [(row.full, row.without_detector) for row in rows if row.full.findings.techniques]
    for arm, name in enumerate(("With the detector", "Without the detector")):
        names_one = (pair[arm].omission is not None for pair in pairs)
        repeats = (
            any(
                any(Locator(pair[arm].summary or "").find(t.quote))
                for t in pair[0].findings.techniques
            )
            for pair in pairs
        )
        yield Figure(f"{name}: the summary names an omission", proportion(names_one))
        yield Figure(f"{name}: the summary repeats a flagged quote", proportion(repeats))
    shared = [jaccard(full.omission or "", bare.omission or "") for full, bare in pairs]
    yield Figure("Words shared by the two omissions", _mean_share(shared), _SCORE)
