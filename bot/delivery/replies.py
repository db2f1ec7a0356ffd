"""Updates the private reply to a request, within the few changes that its token allows."""

from contextlib import suppress

from bot.chat.authors import request_cards
from bot.pipeline.answering import request_policy
from core.card import Card
from core.errors import PlatformError, RefusedError
from core.loop import Progress
from core.platform import Platform
from core.policy import Policy
from storage import requests
from storage.database import Database
from storage.tables import PostingState, Request

# Slack allows four. Progress stops early enough to leave one for a delay and one for the answer.
UPDATES_IN_ALL = 4
UPDATES_BEFORE_THE_ANSWER = 3
UPDATES_FOR_PROGRESS = 2


class PrivateReply:
    def __init__(self, database: Database, platform: Platform, request: Request) -> None:
        self._database = database
        self._platform = platform
        self._community = request.community
        self._request = request

    async def show_progress(self, progress: Progress) -> None:
        card = request_cards.progress_card(self._request, await self._policy(), progress)
        with suppress(PlatformError):
            await self._update(card, UPDATES_FOR_PROGRESS)

    async def show_delay(self) -> None:
        with suppress(PlatformError):
            await self._update(request_cards.DELAYED, UPDATES_BEFORE_THE_ANSWER)

    async def show_answer(self) -> None:
        """When the reply is out of reach, `/polquad last` still has the answer."""
        request = await self._database.read(requests.get, self._community, self._request.id)
        if request is None or request.reply_token is None:
            return
        is_posting = request.posting_state is PostingState.WAITING
        if is_posting or request.awaits_explanation or not request.is_finished:
            # The token is kept for the outcome.
            return
        policy = await self._policy()
        with suppress(RefusedError):
            await self._update(request_cards.request_card(request, policy), UPDATES_IN_ALL)
        await self._database.write(requests.drop_token, request)

    async def _policy(self) -> Policy:
        return await self._database.read(request_policy, self._request)

    async def _update(self, card: Card, allowance: int) -> None:
        token = await self._database.write(
            requests.claim_update, self._community, self._request.id, allowance=allowance
        )
        if token:
            await self._platform.update_reply(token, card)
