"""The opinion agents: one for each quadrant, reacting to a post from that stance alone."""

from collections.abc import Sequence

from core import prompts
from core.compass import Quadrant
from core.models import Writer
from core.result import Opinion
from core.usage import Meter


async def gather_opinions(
    writer: Writer, post: str, quadrants: Sequence[Quadrant], meter: Meter
) -> tuple[Opinion, ...]:
    """Ask the agents all at once. None of them sees another's answer."""
    template = prompts.template("opinion")
    stances = prompts.read("opinion")["stances"]
    requests = [template.fill(post=post, stance=stances[quadrant]) for quadrant in quadrants]
    texts = await writer.write(requests, meter)
    return tuple(map(Opinion, quadrants, texts))
