"""The stage behind `/neutralize`."""

from bot.gate import Priority
from bot.pipeline.attempt import ModelWork
from core.loop import OnProgress
from storage import communities, requests
from storage.tables import Request, RequestState


async def answer_request(work: ModelWork, request: Request, on_progress: OnProgress) -> str | None:
    """Store the answer, or return why there is none."""
    toolkit = work.toolkit
    policy = await toolkit.database.read(
        communities.policy_for, request.community, request.channel_id
    )
    tried = await work.attempt(
        request.community,
        Priority.INTERACTIVE,
        lambda meter: toolkit.neutralizer_for(policy.threshold).neutralize(
            request.text, toolkit.strategy(), meter, on_progress=on_progress
        ),
    )
    state = RequestState.ANSWERED if tried.value else RequestState.FAILED
    await toolkit.database.write(
        requests.set_state, request.community, request.id, state, tried.value
    )
    return tried.failure
