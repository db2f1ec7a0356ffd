"""The stage behind `/neutralize`."""

from sqlmodel import Session

from bot.gate import Priority
from bot.pipeline.attempt import ModelWork
from core.loop import OnProgress, Retry
from core.policy import Policy
from storage import communities, receipts, requests
from storage.tables import Request, RequestState


def request_policy(session: Session, request: Request) -> Policy:
    """A request made in a thread follows the thread's channel."""
    home_id = receipts.home_channel(session, request.community, request.channel_id)
    return communities.policy_for(session, request.community, home_id)


async def answer_request(work: ModelWork, request: Request, on_progress: OnProgress) -> str | None:
    """Store the answer, or return why there is none."""
    toolkit = work.toolkit
    policy = await toolkit.database.read(request_policy, request)
    shown = request.result.best if request.result else None
    retry = Retry(request.edit, shown) if request.edit and shown else None
    tried = await work.attempt(
        request.community,
        Priority.INTERACTIVE,
        lambda chosen, meter: toolkit.neutralizer_for(policy.threshold, chosen).neutralize(
            request.text, toolkit.strategy(), meter, on_progress=on_progress, retry=retry
        ),
    )
    # A member who tries again in vain keeps the rewrite that they had.
    result = tried.value if tried.value and (tried.value.best or not retry) else None
    state = RequestState.ANSWERED if result else RequestState.FAILED
    await toolkit.database.write(requests.set_state, request.community, request.id, state, result)
    return tried.failure
