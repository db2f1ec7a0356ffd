"""The jobs behind a framing map: one for each part, one to conclude, and one to show it.

They share the rewrites' queue and priority, so `/neutralize` and scoring go first at the gate,
and a restart loses one part at most.
"""

from contextlib import suppress

from bot.features.lens.cards import lens_card
from bot.jobs.tasks import JobContext, Stage, Task
from bot.llm.gate import Priority
from core.chat.platform import ReplyToken
from core.errors import RefusedError
from core.lens.framing_map import Findings
from storage.requests import framing_maps
from storage.tables import LensRequest


async def _read_on(context: JobContext, request: LensRequest) -> str | None:
    """Read the next part, or conclude after the last."""
    article, work, database = request.article, context.work, context.database
    if request.parts_read < len(article.parts):
        part = article.parts[request.parts_read]
        read = await work.attempt(
            request.community,
            Priority.REWRITING,
            lambda chosen, meter: chosen.lens().read_part(article, part, meter),
        )
        findings = read.value or Findings(incomplete_parts=1)
        context.scheduler.schedule([await database.write(framing_maps.add_part, request, findings)])
        return read.failure
    concluded = await work.attempt(
        request.community,
        Priority.REWRITING,
        lambda chosen, meter: chosen.lens().conclude(article, request.findings, meter),
    )
    context.scheduler.schedule(
        [await database.write(framing_maps.finish, request, concluded.value)]
    )
    return concluded.failure


async def _show(context: JobContext, request: LensRequest) -> None:
    """When the reply is out of reach, its button and `/polquad lens` still have the map."""
    if request.reply_token and request.reply_expires_at:
        token = ReplyToken(request.reply_token, request.reply_expires_at)
        with suppress(RefusedError):
            await context.platform.update_reply(token, lens_card(request))
    await context.database.write(framing_maps.drop_token, request)


TASKS = (
    Task(
        "lens",
        Stage.REWRITING,
        LensRequest,
        lambda request: request.needs_reading,
        _read_on,
        step=lambda request: request.parts_read,
        # The least advanced goes first, so that a short article does not wait for a long one.
        order=[LensRequest.parts_read],
        at_once=1,
    ),
    Task("lens_reply", Stage.DELIVERY, LensRequest, lambda it: it.needs_showing, _show),
)
