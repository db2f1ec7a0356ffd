"""`polquad score`, `neutralize` and `explain`, which each take one text."""

import sys
from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from bot import wording
from bot.cli import options
from bot.cli.results import rewrite_lines, rewrite_record, score_record, verdict_record
from bot.terminal import labelled, spinner, write, write_json
from core.chat.message import MAX_MESSAGE_CHARACTERS
from core.compass import Score
from core.errors import InputError
from core.rewriting.result import Neutralization
from core.scoring.verdict import Verdict
from core.usage import Meter

if TYPE_CHECKING:
    from bot.runtime import Runtime

_TOO_LONG = f"The text is over {MAX_MESSAGE_CHARACTERS:,} characters. Scan it as a file."


def _read_text(argument: str) -> str:
    try:
        text = _read_standard_input() if argument == "-" else argument
        # Bytes of an argument that were not UTF-8 arrive as lone surrogates.
        text.encode()
    except UnicodeError:
        raise InputError("The text is not valid UTF-8.") from None
    if len(text) > MAX_MESSAGE_CHARACTERS:
        raise InputError(_TOO_LONG)
    if not text.strip():
        raise InputError("The text is empty.")
    return text.strip()


def _read_standard_input() -> str:
    most_bytes = 4 * MAX_MESSAGE_CHARACTERS
    content = sys.stdin.buffer.read(most_bytes + 1) if sys.stdin else b""
    if len(content) > most_bytes:
        raise InputError(_TOO_LONG)
    return content.decode("utf-8-sig")


# Read before the event loop starts, which would hold back Ctrl-C until the input ended.
Text = Annotated[
    str,
    typer.Argument(metavar="TEXT", callback=_read_text, help="The text, or - for standard input."),
]


async def score(
    text: Text,
    as_json: options.Json = False,
    threshold: options.Threshold = None,
    model: options.Model = None,
    home: options.Home = None,
) -> None:
    """Place a text on the political compass."""
    from bot.runtime import open_runtime

    settings = options.load_settings(threshold=threshold, model=model, home=home)
    meter = Meter()
    async with open_runtime(settings) as runtime:
        verdict, result = await _assessed(runtime, text, meter)
    if as_json:
        record = verdict_record(verdict)
        write_json({**record, "flagged": bool(verdict.reasons), "usage": asdict(meter.total)})
    elif verdict.is_always_flagged:
        tags = ", ".join(wording.tags(verdict.reasons))
        write(wording.reading(result), f"Flagged, whatever the threshold: {tags}.")
    else:
        standing = "Flagged: over" if verdict.reasons else "Not flagged: within"
        write(wording.reading(result), f"{standing} the threshold of {settings.threshold:g}.")
    if verdict.reasons and not as_json:
        write(wording.why_flagged(verdict, text))


async def _assessed(runtime: "Runtime", text: str, meter: Meter) -> tuple[Verdict, Score]:
    """The language model is fetched and loaded only if the verdict needs it."""
    from core.scoring.assess import Context, assess

    verdict = await assess(text, Context(), runtime.policy, runtime.calculator)
    if verdict.awaits_model:
        await runtime.prepare()
        with spinner() as display:
            display.add_task("Scoring")
            verdict = await assess(text, Context(), runtime.policy, runtime.calculator, meter)
    assert verdict.score
    return verdict, verdict.score


async def neutralize(
    text: Text,
    strategy: Annotated[
        Literal["full", "unified", "naive"], typer.Option(help="How the rewrite is made.")
    ] = "full",
    agents: Annotated[
        str | None, typer.Option(metavar="AL,AR,LL,LR", help="The opinion agents that Full hears.")
    ] = None,
    tau: Annotated[
        float | None, typer.Option(metavar="N", help="The magnitude that counts as neutral.")
    ] = None,
    max_rewrites: Annotated[
        int | None, typer.Option(metavar="K", help="The most rewrites to try.")
    ] = None,
    as_json: options.Json = False,
    model: options.Model = None,
    home: options.Home = None,
) -> None:
    """Suggest a neutral rewrite of a text."""
    from bot.runtime import open_runtime

    settings = options.load_settings(
        agents=agents, tau=tau, max_rewrites=max_rewrites, model=model, home=home
    )
    meter = Meter()
    async with open_runtime(settings) as runtime:
        result = await _neutralized(runtime, text, strategy, meter)
    if as_json:
        write_json(
            {
                "original": score_record(result.original),
                "verdict": result.verdict,
                **rewrite_record(result),
                "usage": asdict(meter.total),
            }
        )
    else:
        write(labelled("Before", wording.reading(result.original)), *rewrite_lines(result))


async def _neutralized(
    runtime: "Runtime", text: str, strategy: str, meter: Meter
) -> Neutralization:
    from core.rewriting.loop import Progress, Stage

    _, original = await _assessed(runtime, text, meter)
    if outcome := runtime.neutralizer.without_a_rewrite(original):
        return outcome
    await runtime.models.prepare_rewrites()
    with spinner() as display:
        task = display.add_task("Scoring")

        async def show(progress: Progress) -> None:
            is_hearing = progress.stage is Stage.OPINIONS
            step = "Hearing opinions" if is_hearing else f"Writing rewrite {progress.attempt}"
            display.update(task, description=step)

        return await runtime.neutralizer.neutralize(
            text, runtime.strategy(strategy), meter, original=original, on_progress=show
        )


async def explain(
    text: Text,
    as_json: options.Json = False,
    model: options.Model = None,
    home: options.Home = None,
) -> None:
    """Say whether a text is fact or opinion, how biased it is, and which words make it so."""
    from bot.runtime import open_runtime
    from core.text.cleaning import clean

    settings, meter = options.load_settings(model=model, home=home), Meter()
    if not clean(text):
        raise InputError("The text has no words to explain, once links and code are removed.")
    async with open_runtime(settings) as runtime:
        verdict, _ = await _assessed(runtime, text, meter)
        with spinner() as display:
            display.add_task("Explaining")
            explainer = runtime.models.main.explainer
            explanation = await explainer.explain(text, meter, is_flagged=bool(verdict.reasons))
    if as_json:
        write_json({**wording.explanation_record(explanation, text), "usage": asdict(meter.total)})
        return
    loaded = {text[each.start : each.end]: each.device for each in explanation.phrases}
    write(
        labelled("Verdict", wording.explanation_verdict(explanation)),
        labelled("Reason", wording.explanation_reason(explanation, text)),
        *(
            labelled("Phrase", f'"{phrase}" ({device})' if device else f'"{phrase}"')
            for phrase, device in loaded.items()
        ),
    )
