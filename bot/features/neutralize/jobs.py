"""The job behind a member's request: its answer, and later its posting and its explanation."""

from contextlib import suppress
from dataclasses import replace
from datetime import timedelta

from bot.chat.assessing import assess_with_model, context_in
from bot.chat.delivery import at_most_once
from bot.features.neutralize import cards
from bot.jobs.tasks import JobContext, Stage, Task
from bot.llm.gate import Priority
from bot.llm.models import Deployment
from core.chat.card import Card
from core.chat.policy import Policy
from core.clock import now
from core.errors import BudgetError, NotInstalledError, PlatformError, ProviderError, RefusedError
from core.rewriting.loop import Progress, Retry
from core.rewriting.result import Conclusion, Neutralization
from core.scoring.assess import assess
from core.scoring.reasons import BY_SCORE
from core.scoring.verdict import Verdict
from core.usage import Meter
from storage import requests
from storage.tables import ExplanationState, PostingState, Request, RequestState

# Slack allows four. Progress stops early enough to leave one for a delay and one for the answer.
UPDATES_IN_ALL = 4
UPDATES_BEFORE_THE_ANSWER = 3
UPDATES_FOR_PROGRESS = 2
# After a longer wait, as across a restart, a post would surprise its member.
PATIENCE = timedelta(minutes=10)


async def _perform(context: JobContext, request: Request) -> str | None:
    database, failure = context.database, None
    policy = await database.read(requests.policy_for, request)
    if not request.is_finished:
        try:
            failure = await _rewrite(context, request, policy)
        except ProviderError:
            if request.state is RequestState.WAITING:
                await database.write(requests.set_state, request, RequestState.DELAYED)
                with suppress(PlatformError):
                    await _update_reply(context, request, cards.DELAYED, UPDATES_BEFORE_THE_ANSWER)
            raise
        except BudgetError:
            # An answer that came after midnight would be of no use.
            await database.write(requests.set_state, request, RequestState.OVER_BUDGET)
            await _show_answer(context, request, policy)
            raise
    if request.posting_state is PostingState.WAITING and (text := request.text_to_post):
        await _post(context, request, policy, text)
    if request.awaits_explanation:
        failure = await _explain(context, request) or failure
    await _show_answer(context, request, policy)
    return failure


async def _rewrite(context: JobContext, request: Request, policy: Policy) -> str | None:
    runtime = context.work.runtime
    shown = request.result.best if request.result else None
    retry = Retry(request.edit, shown) if request.edit and shown else None

    async def show_progress(progress: Progress) -> None:
        card = cards.progress_card(request, policy, progress)
        with suppress(PlatformError):
            await _update_reply(context, request, card, UPDATES_FOR_PROGRESS)

    async def neutralize(chosen: Deployment, meter: Meter) -> tuple[Verdict, Neutralization]:
        around = context_in(context.database, request.community)
        verdict = await assess(request.text, around, policy, chosen.calculator, meter)
        try:
            return verdict, await runtime.neutralizer_for(policy, chosen).neutralize(
                request.text,
                runtime.strategy(),
                meter,
                original=verdict.score,
                on_progress=show_progress,
                retry=retry,
            )
        except NotInstalledError:
            # Trying again would not help, and the member can still edit it themselves.
            assert verdict.score
            return verdict, Neutralization(verdict.score, Conclusion.NO_IMPROVEMENT)

    tried = await context.work.attempt(
        request.community, Priority.INTERACTIVE, neutralize, text=request.text
    )
    verdict, result = tried.value or (Verdict(None), None)
    if result and result.is_left_to_the_author:
        result = replace(result, to_change=verdict.causes)
    state = RequestState.ANSWERED if result else RequestState.FAILED
    if retry and result and not result.best:
        # A member who tries again in vain keeps the rewrite that they had.
        result, state = None, RequestState.UNCHANGED
    await context.database.write(requests.set_state, request, state, result, verdict.reasons)
    return tried.failure


async def _explain(context: JobContext, request: Request) -> str | None:
    """It does not wait for a provider: the member can click again."""
    explanation, state, failure = None, ExplanationState.FAILED, None
    is_flagged = any(reason in BY_SCORE for reason in request.reasons)
    try:
        tried = await context.work.attempt(
            request.community,
            Priority.INTERACTIVE,
            lambda chosen, meter: chosen.explainer.explain(
                request.text, meter, is_flagged=is_flagged
            ),
        )
        explanation, failure = tried.value, tried.failure
    except BudgetError as error:
        state, failure = ExplanationState.OVER_BUDGET, str(error)
    except ProviderError as error:
        failure = str(error)
    if explanation:
        state = ExplanationState.EXPLAINED
    await context.database.write(requests.record_explanation, request, state, explanation)
    return failure


async def _post(context: JobContext, request: Request, policy: Policy, text: str) -> None:
    platform, community = context.platform, request.community
    try:
        obstacle = await _obstacle(context, request, policy, text)
        member = await platform.member(community, request.member_id)
    except (ProviderError, BudgetError, PlatformError):
        obstacle, member = PostingState.UNCHECKED, None
    if obstacle or member is None:
        await context.database.write(
            requests.settle_posting, request, obstacle or PostingState.FORBIDDEN
        )
        return
    key = f"post-{request.id}-{int(request.expires_at.timestamp())}"
    card = cards.posted_card(member.name, text)
    with suppress(PlatformError):
        await at_most_once(
            context.database,
            claim=lambda session: requests.claim_posting(session, request),
            send=lambda _: platform.send(
                community, request.channel_id, card, key=key, thread_id=request.thread_id
            ),
            sent=lambda session, it, _: requests.settle_posting(session, it, PostingState.POSTED),
            refused=lambda session, it: requests.settle_posting(session, it, PostingState.REFUSED),
        )


async def _obstacle(
    context: JobContext, request: Request, policy: Policy, text: str
) -> PostingState | None:
    community = request.community
    around = context_in(context.database, community)
    verdict, _ = await assess_with_model(
        context.work, community, Priority.INTERACTIVE, text, around, policy
    )
    if verdict.score is None or now() - (request.posting_asked_at or now()) > PATIENCE:
        return PostingState.UNCHECKED
    if verdict.reasons:
        return PostingState.FLAGGED
    # Asked after the model has answered, since a timeout may have begun meanwhile.
    place = community, request.channel_id, request.member_id
    if not await context.platform.can_post(*place):
        return PostingState.FORBIDDEN
    has_rules = await context.platform.has_rules_for(*place)
    # Where nobody can tell, the bot still posts its own words, but never a member's.
    return PostingState.TO_PASTE if has_rules or (has_rules is None and request.draft) else None


async def _show_answer(context: JobContext, as_read: Request, policy: Policy) -> None:
    """When the reply is out of reach, `/polquad last` still has the answer."""
    request = await context.database.read(requests.get, as_read.community, as_read.id)
    # While more is in progress, the token is kept for its outcome.
    if request and request.reply_token and not request.is_in_progress:
        with suppress(RefusedError):
            await _update_reply(
                context, request, cards.request_card(request, policy), UPDATES_IN_ALL
            )
        await context.database.write(requests.drop_token, request)


async def _update_reply(context: JobContext, request: Request, card: Card, allowance: int) -> None:
    if token := await context.database.write(requests.claim_update, request, allowance=allowance):
        await context.platform.update_reply(token, card)


TASKS = (Task("request", Stage.INTERACTIVE, Request, lambda it: it.needs_answer, _perform),)
