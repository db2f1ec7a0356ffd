"""`polquad score`."""

import asyncio
from typing import TYPE_CHECKING

from bot import wording
from bot.cli import options
from bot.cli.output import remark, write, write_json
from bot.cli.records import score_record, usage_record
from core.errors import PolquadError
from core.usage import Meter

if TYPE_CHECKING:
    from bot.settings import Settings


def score(
    text: options.Text,
    as_json: options.Json = False,
    threshold: options.Threshold = None,
    model: options.Model = None,
    home: options.Home = None,
) -> None:
    """Place a text on the political compass."""
    from bot.settings import load_settings

    settings = load_settings(threshold=threshold, model=model, home=home)
    asyncio.run(_score(settings, options.read_text(text), as_json=as_json))


async def _score(settings: "Settings", text: str, *, as_json: bool) -> None:
    from bot.cli.progress import spinner
    from bot.wiring import open_toolkit

    meter = Meter()
    async with open_toolkit(settings) as toolkit:
        if toolkit.calculator.needs_model(toolkit.calculator.glance(text)):
            await toolkit.prepare()
        with spinner() as display:
            display.add_task("Scoring")
            result = await toolkit.calculator.score(text, meter)
            try:
                result = await toolkit.with_best_direction(result, text, meter)
            except PolquadError as error:
                remark(f"The direction is the encoder's alone. {error}")
    flagged = result.is_flagged(settings.threshold)
    if as_json:
        write_json({**score_record(result), "flagged": flagged, "usage": usage_record(meter.total)})
    elif result.abusive:
        kind = "a threat" if result.threat else "abusive"
        write(wording.reading(result), f"Flagged as {kind}, whatever the threshold.")
    else:
        verdict = "Flagged: over" if flagged else "Not flagged: within"
        write(wording.reading(result), f"{verdict} the threshold of {settings.threshold:g}.")
