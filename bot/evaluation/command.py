"""One evaluation, from a file's statements to a report and the files beside it."""

import asyncio
import json
from collections.abc import Iterable, Sequence
from dataclasses import asdict
from pathlib import Path

from bot.cli.progress import bar
from bot.evaluation import plots
from bot.evaluation.experiment import run_trials
from bot.evaluation.findings import analyse, tables
from bot.evaluation.grading import Grader
from bot.evaluation.items import Item
from bot.evaluation.labelled import Checked, check_labels
from bot.evaluation.method import Method, open_method
from bot.evaluation.plan import Plan
from bot.evaluation.report import Report
from bot.evaluation.run_book import RunBook
from bot.evaluation.samples import Sample, draw
from bot.evaluation.score_book import ScoreBook
from bot.evaluation.studies import Study, run_study
from bot.evaluation.workers import Workers
from bot.settings import Settings
from bot.wiring import Toolkit, open_toolkit
from core.cleaning import clean
from core.errors import PolquadError

# Written by some evaluations only, so they must not outlive the report that they belong to.
_OCCASIONAL_FILES = ("trials.jsonl", "strategies.png", "magnitudes.png")


async def run_evaluation(
    settings: Settings, plan: Plan, items: Sequence[Item], out: Path
) -> Report:
    # Success means reaching τ, so the live bot's early stop would hide it.
    settings = settings.model_copy(update={"stop_when_halved": False})
    async with open_toolkit(settings) as toolkit:
        try:
            with bar() as display:
                study = Study(toolkit, plan, items, Workers(toolkit.gate.width, display), out)
                of_polquad = plan.measure in ("rewrites", "scores")
                report = await (_study_polquad if of_polquad else run_study)(study)
            report.failures = report.record["failures"] = study.workers.failures
            report.save(out)
        except OSError as error:
            raise PolquadError(f"Cannot write the results to {out}: {error.strerror}.") from None
    return report


async def _study_polquad(study: Study) -> Report:
    toolkit, plan, out = study.toolkit, study.plan, study.out
    async with open_method(toolkit, plan.protocol) as method:
        book = ScoreBook(method.calculator, method.passes, out)
        await toolkit.prepare()
        sample = await draw(study.items, plan, toolkit.settings.threshold, book, study.workers)
        report = _describe(sample, plan, method, toolkit.settings, out)
        if plan.measure == "scores":
            await _check_scores(report, sample, toolkit)
        else:
            await _compare_strategies(report, sample, study, method)
    return report


def _describe(sample: Sample, plan: Plan, method: Method, settings: Settings, out: Path) -> Report:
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


async def _check_scores(report: Report, sample: Sample, toolkit: Toolkit) -> None:
    screen = await toolkit.load_screen()
    passing = await asyncio.to_thread(screen.passes, [clean(i.text) for i, _ in sample.scored])
    figures = check_labels(
        [
            Checked(item, score, passes, score.is_flagged(toolkit.settings.threshold))
            for (item, score), passes in zip(sample.scored, passing, strict=True)
        ]
    )
    report.add_figures(figures)


async def _compare_strategies(report: Report, sample: Sample, study: Study, method: Method) -> None:
    toolkit, out = study.toolkit, study.out
    tau = toolkit.settings.tau
    civil = [(item, score) for item, score in sample.scored if not score.abusive]
    biased = [(item, score) for item, score in civil if score.magnitude > tau]
    abusive, neutral = len(sample.scored) - len(civil), len(civil) - len(biased)
    grader = Grader(toolkit.model, toolkit.encoder, out)
    trials = await run_trials(biased, study.plan, RunBook(method, out), grader, study.workers)
    findings = analyse(trials, sample.texts_by_seed)
    report.record |= {"already_neutral": neutral, "abusive": abusive, "results": asdict(findings)}
    report.lines.append(f"Left out: {neutral} already neutral, {abusive} abusive.")
    if not trials:
        report.lines.append("There was nothing to rewrite.")
        return
    report.lines += ["", *tables(findings)]
    _write_lines(out / "trials.jsonl", map(asdict, trials))
    plots.plot_strategies(findings.strategies, out / "strategies.png")
    plots.plot_magnitudes(trials, tau, out / "magnitudes.png")


def _write_lines(file: Path, rows: Iterable[object]) -> None:
    file.write_text("".join(json.dumps(row) + "\n" for row in rows), encoding="utf-8")
