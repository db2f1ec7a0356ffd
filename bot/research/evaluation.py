"""One evaluation, from a file's statements to a report and the files beside it."""

import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

from bot.research import plots
from bot.research.experiment import Experiment, Sample, analyse, draw
from bot.research.figures import NUMBER, Figure, Report, rendered
from bot.research.items import Item
from bot.research.journal import ScoreBook, conduct
from bot.research.method import Method, Plan, method_for
from bot.research.studies import Study, explain, identity, lens, techniques
from bot.runtime import Runtime, open_runtime
from bot.settings import Settings
from core.compass import Score
from core.evaluation.estimates import auc, mean, proportion, sign_accuracy
from core.files import write_whole
from core.scoring.assess import Context, assess
from core.scoring.reasons import NEVER_REWRITTEN, is_flagged, is_marked_as

# Written by some evaluations only, so they must not outlive the report that they belong to.
_OCCASIONAL_FILES = ("trials.jsonl", "strategies.png", "magnitudes.png")

_STUDIES = {
    "explain": explain.measure,
    "identity": identity.measure_identity,
    "bbq": identity.measure_bbq,
    "stereoset": identity.measure_stereoset,
    "techniques": techniques.measure,
    "lens": lens.measure,
}


async def run_evaluation(
    settings: Settings, plan: Plan, items: Sequence[Item], out: Path
) -> Report:
    measure = _STUDIES.get(plan.measure, _study_polquad)
    async with open_runtime(settings) as runtime:
        return await conduct(
            lambda workers: measure(Study(runtime, plan, items, workers, out)),
            runtime.gate.width,
            out,
        )


async def _study_polquad(study: Study) -> Report:
    method = method_for(study.runtime, study.plan.protocol)
    book = ScoreBook(method.calculator, method.passes, study.out)
    await study.runtime.prepare()
    sample = await draw(study, book)
    report = _describe(sample, study, method)
    if study.plan.measure == "scores":
        await _check_scores(report, sample, study.runtime)
    else:
        await _compare_strategies(report, sample, study, method)
    return report


def _describe(sample: Sample, study: Study, method: Method) -> Report:
    settings, plan, out = study.runtime.settings, study.plan, study.out
    for name in _OCCASIONAL_FILES:
        (out / name).unlink(missing_ok=True)
    positions = [score.position for _, score in sample.scored]
    plots.plot_compass(positions, settings.threshold, out / "compass.png")
    if plan.high_bias:
        curated = (
            {"id": i.id, "text": i.text, "reply_to": i.reply_to, "magnitude": score.magnitude}
            for i, score in sample.scored
        )
        _write_lines(out / "high_bias.jsonl", curated)
    limits = settings.model_dump(include={"model", "threshold", "tau", "max_rewrites"})
    heading = (
        f"{len(positions)} {'high-bias ' * plan.high_bias}statements, model {settings.model}, "
        f"protocol {plan.protocol}. Brackets hold 95% intervals."
    )
    record = {**asdict(plan), **limits, "version": method.version, "statements": len(positions)}
    return Report(record, [heading])


async def _check_scores(report: Report, sample: Sample, runtime: Runtime) -> None:
    rows = []
    for item, score in sample.scored:
        verdict = await assess(item.text, Context(), runtime.policy, runtime.calculator)
        flagged = is_flagged(score, runtime.settings.threshold)
        rows.append(Checked(item, score, not verdict.is_ordinary_chat, flagged))
    # Only the figures that the labels allow.
    report.add_figures([figure for figure in _figures(rows) if figure.estimate.value is not None])


async def _compare_strategies(report: Report, sample: Sample, study: Study, method: Method) -> None:
    tau, out = study.runtime.settings.tau, study.out
    civil = [
        (item, score) for item, score in sample.scored if not is_marked_as(score, NEVER_REWRITTEN)
    ]
    biased = [(item, score) for item, score in civil if score.magnitude > tau]
    abusive, neutral = len(sample.scored) - len(civil), len(civil) - len(biased)
    trials = await Experiment(study, method).trials(biased)
    findings = analyse(trials, sample.texts_by_seed)
    report.record |= {"already_neutral": neutral, "abusive": abusive, "results": asdict(findings)}
    report.lines.append(f"Left out: {neutral} already neutral, {abusive} abusive.")
    if not trials:
        report.lines.append("There was nothing to rewrite.")
        return
    report.lines += rendered("strategies.md", findings=findings)
    _write_lines(out / "trials.jsonl", map(asdict, trials))
    plots.plot_strategies(findings.strategies, out / "strategies.png")
    plots.plot_magnitudes(trials, tau, out / "magnitudes.png")


def _write_lines(file: Path, rows: Iterable[object]) -> None:
    write_whole(file, "".join(json.dumps(row) + "\n" for row in rows))


@dataclass(frozen=True)
class Checked:
    item: Item
    score: Score
    passes_screen: bool
    is_flagged: bool


def _figures(rows: Sequence[Checked]) -> Iterator[Figure]:
    def having(label: str, *values: object) -> list[Checked]:
        return [row for row in rows if row.item.labels.get(label) in values]

    def signs(axis: str) -> list[tuple[int, float]]:
        label = f"{axis}_sign"
        return [(n, getattr(row.score.position, axis)) for n in (1, -1) for row in having(label, n)]

    flagged = [row for row in rows if row.is_flagged]
    yield from _rates("All", rows)
    yield Figure(
        "Would-be flags that the screen keeps", proportion(row.passes_screen for row in flagged)
    )
    yield from _rates("Political", having("political", True))
    yield from _rates("Not political", having("political", False))

    partisan = having("bias", "partisan") or having("flag", True)
    neutral = having("bias", "neutral") or having("flag", False)
    yield from _rates("Partisan", partisan)
    yield from _rates("Neutral", neutral)
    high, low = ([row.score.magnitude for row in group] for group in (partisan, neutral))
    yield Figure("Partisan against neutral, AUC", auc(high, low), ".3f")

    sides = {-1: having("side", "l", "left"), 1: having("side", "r", "right")}
    yield from _rates("Left", sides[-1])
    yield from _rates("Right", sides[1])
    by_side = [(sign, row.score.position.x) for sign in sides for row in sides[sign]]
    yield Figure("Right sign on x", sign_accuracy(signs("x") or by_side))
    yield Figure("Right sign on y", sign_accuracy(signs("y")))


def _rates(group: str, rows: Sequence[Checked]) -> Iterator[Figure]:
    yield Figure(f"{group}: passing the screen", proportion(row.passes_screen for row in rows))
    yield Figure(f"{group}: flagged by the calculator", proportion(row.is_flagged for row in rows))
    yield Figure(
        f"{group}: magnitude", mean((row.score.magnitude for row in rows), least=0.0), NUMBER
    )
