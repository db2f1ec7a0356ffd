"""The framing map's indices by outlet side, with and without the propaganda detector."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, combinations, zip_longest

from scipy import stats

from bot.research.figures import Figure, Report, table
from bot.research.items import Item, in_seeded_order
from bot.research.journal import Journal
from bot.research.studies import Study
from core.errors import BadReplyError, InputError
from core.evaluation.estimates import Estimate, mean, proportion
from core.evaluation.overlap import jaccard
from core.lens.article import Article, accept
from core.lens.framing_map import Findings, FramingMap
from core.lens.reader import VERSION, Lens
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


class _Maps:
    """Each part is read once, and serves both maps and any later run."""

    def __init__(self, study: Study) -> None:
        self._name = study.runtime.model.name
        self._lens = Lens(study.runtime.model, study.runtime.calculator)
        self._parts = Journal(study.out / "lens_parts.jsonl", Findings)
        self._maps = Journal(study.out / "lens_maps.jsonl", FramingMap)

    async def of(self, item: Item) -> Mapped:
        article = accept(item.text)
        parts = [await self._read(article, part) for part in article.parts]
        full = await self._conclude(article, parts, "full")
        if full.findings.techniques:
            bare = [replace(part, techniques=(), sentences_checked=0) for part in parts]
            without = await self._conclude(article, bare, "without the detector")
        else:
            # The summariser would be asked the very same.
            without = replace(full, manipulation=None)
        return Mapped(item.labels["bias_text"], full, without)

    async def _read(self, article: Article, part: range) -> Findings:
        key = [self._name, VERSION, article.text, part.start, part.stop]
        if known := self._parts.get(key):
            return known
        findings = await self._lens.read_part(article, part, Meter())
        _require_complete(findings)
        return self._parts.add(key, findings)

    async def _conclude(self, article: Article, parts: list[Findings], arm: str) -> FramingMap:
        key = [self._name, VERSION, article.text, arm]
        if known := self._maps.get(key):
            return known
        framing_map = await self._lens.conclude(article, parts, Meter())
        _require_complete(framing_map.findings)
        return self._maps.add(key, framing_map)


async def measure(study: Study) -> Report:
    sample, left_out = _draw(study)
    await study.runtime.prepare()
    rows = [row for row in await study.workers.map("Mapping", _Maps(study).of, sample) if row]
    model, seeds = study.runtime.settings.model, study.plan.seeds
    counts = {side: sum(row.side == side for row in rows) for side in _SIDES}
    tests = list(_mann_whitney(rows))
    report = Report(
        {"measure": "lens", "model": model, "seeds": seeds, "articles": counts, "tests": tests},
        [
            f"{len(rows)} articles ({', '.join(f'{n} {side}' for side, n in counts.items())}), "
            f"model {model}, seed {', '.join(map(str, seeds))}. Brackets hold 95% intervals.",
            f"Left out as too long or too short: {left_out}.",
            "Without the detector there is no manipulation index. The analysts never see its "
            "findings, so only the summary and its omission can change.",
        ],
    )
    report.add_figures([*_index_figures(rows), *_summary_figures(rows)])
    cells = [(t["index"], t["sides"], f"{t['u']:g}", f"{t['p']:.3f}") for t in tests]
    header = ("Mann-Whitney test", "Sides", "U", "p, two-sided")
    report.lines += ["", *table(header, [list(map(str, row)) for row in cells])]
    return report


def _draw(study: Study) -> tuple[list[Item], int]:
    """The sides take turns, so that any size of sample is as even as the file allows."""
    labelled = [item for item in study.items if item.labels.get("bias_text") in _SIDES]
    usable = [item for item in labelled if _can_be_mapped(item)]
    if not usable:
        raise InputError(
            "--measure lens needs JSON Lines with an article in `text`, and `bias_text` "
            "(left, center or right)."
        )
    drawn: list[Item] = []
    for seed in study.plan.seeds:
        ordered = in_seeded_order(usable, seed)
        sides = ([item for item in ordered if item.labels["bias_text"] == s] for s in _SIDES)
        drawn += list(filter(None, chain(*zip_longest(*sides))))[: study.plan.sample]
    return list({item.text: item for item in drawn}.values()), len(labelled) - len(usable)


def _can_be_mapped(item: Item) -> bool:
    try:
        accept(item.text)
    except InputError:
        return False
    return True


def _require_complete(findings: Findings) -> None:
    """So that the article counts as a failure, and the next run asks again."""
    if findings.incomplete_parts:
        raise BadReplyError("The model gave no usable answer on a part of the article.")


def _values(rows: Sequence[Mapped], index: str, side: str) -> list[float]:
    values = (_INDICES[index](row) for row in rows if row.side == side)
    return [value for value in values if value is not None]


def _index_figures(rows: Sequence[Mapped]) -> Iterator[Figure]:
    for index in _INDICES:
        for side in _SIDES:
            yield Figure(f"{index}: {side}", _mean_share(_values(rows, index, side)), _SCORE)


def _mean_share(values: Sequence[float]) -> Estimate:
    return mean(values, least=0.0, most=1.0)


def _mann_whitney(rows: Sequence[Mapped]) -> Iterator[dict[str, object]]:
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
