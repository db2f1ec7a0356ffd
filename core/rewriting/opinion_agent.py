"""The opinion agents: one for each quadrant, naming the words that its side finds insulting."""

from collections.abc import Sequence
from functools import partial

from core.compass import Quadrant
from core.models import Writer
from core.rewriting import prompts
from core.rewriting.result import Opinion
from core.usage import Meter


async def gather_opinions(
    writer: Writer, post: str, quadrants: Sequence[Quadrant], meter: Meter
) -> tuple[Opinion, ...]:
    """Ask the agents all at once. None of them sees another's answer."""
    form = partial(prompts.template("judge").form, [("post", post)])
    requests = [form(each) for each in quadrants]
    return tuple(map(Opinion, quadrants, await writer.write(requests, meter)))
