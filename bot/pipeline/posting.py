"""Posts a rewrite for the member who asked, after checking the text and their right to post."""

from datetime import timedelta

from bot.chat.authors.request_cards import posted_card
from bot.gate import Priority
from bot.pipeline.answering import request_policy
from bot.pipeline.attempt import ModelWork
from core.errors import BudgetError, PlatformError, ProviderError, RefusedError
from core.platform import Platform
from storage import postings
from storage.columns import now
from storage.tables import PostingState, Request

# After a longer wait, as across a restart, a post would surprise its member.
PATIENCE = timedelta(minutes=10)


async def post_request(work: ModelWork, platform: Platform, request: Request) -> None:
    database, community, text = work.toolkit.database, request.community, request.text_to_post
    if request.posting_state is not PostingState.WAITING or text is None:
        return
    try:
        obstacle = await _obstacle(work, platform, request, text)
        member = await platform.member(community, request.member_id)
    except (ProviderError, BudgetError, PlatformError):
        obstacle, member = PostingState.UNCHECKED, None
    if obstacle or member is None:
        state = obstacle or PostingState.FORBIDDEN
        await database.write(postings.advance, request, PostingState.WAITING, state)
        return
    if not await database.write(
        postings.advance, request, PostingState.WAITING, PostingState.UNCERTAIN
    ):
        return
    key = f"post-{request.id}-{int(request.expires_at.timestamp())}"
    try:
        await platform.send(community, request.channel_id, posted_card(member.name, text), key=key)
    except RefusedError:
        state = PostingState.REFUSED
    except PlatformError:
        return
    else:
        state = PostingState.POSTED
    await database.write(postings.advance, request, PostingState.UNCERTAIN, state)


async def _obstacle(
    work: ModelWork, platform: Platform, request: Request, text: str
) -> PostingState | None:
    toolkit, community = work.toolkit, request.community
    policy = await toolkit.database.read(request_policy, request)
    tried = await work.attempt(
        community,
        Priority.INTERACTIVE,
        lambda chosen, meter: chosen.calculator.score(text, meter, near=[policy.threshold]),
    )
    if tried.value is None or now() - (request.posting_asked_at or now()) > PATIENCE:
        return PostingState.UNCHECKED
    if tried.value.is_flagged(policy.threshold):
        return PostingState.FLAGGED
    # Asked after the model has answered, since a timeout may have begun meanwhile.
    may_post = await platform.can_post(community, request.channel_id, request.member_id)
    return None if may_post else PostingState.FORBIDDEN
