"""`polquad explain`."""

import asyncio
from typing import TYPE_CHECKING

from bot import reasons
from bot.cli import options
from bot.cli.output import labelled, write, write_json
from bot.cli.records import usage_record
from core.errors import InputError
from core.explanation import Explanation
from core.usage import Meter

if TYPE_CHECKING:
    from bot.settings import Settings


def explain(
    text: options.Text,
    as_json: options.Json = False,
    model: options.Model = None,
    home: options.Home = None,
) -> None:
    """Say whether a text is fact or opinion, how biased it is, and which words make it so."""
    from bot.settings import load_settings
    from core.cleaning import clean

    settings = load_settings(model=model, home=home)
    post, meter = options.read_text(text), Meter()
    if not clean(post):
        raise InputError("The text has no words to explain, once links and code are removed.")
    explanation = asyncio.run(_explain(settings, post, meter))
    if as_json:
        write_json({**reasons.record(explanation, post), "usage": usage_record(meter.total)})
        return
    loaded = {post[each.start : each.end]: each.device for each in explanation.phrases}
    write(
        labelled("Verdict", reasons.verdict(explanation)),
        labelled("Reason", reasons.reason(explanation)),
        *(
            labelled("Phrase", f'"{wording}" ({device})' if device else f'"{wording}"')
            for wording, device in loaded.items()
        ),
    )


async def _explain(settings: "Settings", text: str, meter: Meter) -> Explanation:
    from bot.cli.progress import spinner
    from bot.wiring import open_toolkit
    from core import explainer

    async with open_toolkit(settings) as toolkit:
        await toolkit.prepare()
        with spinner() as display:
            display.add_task("Explaining")
            return await explainer.explain(toolkit.model, text, meter)
