"""Commands, shortcuts, clicks and forms as `Inbound` calls."""

import asyncio
from collections.abc import Awaitable, Callable
from functools import partial
from typing import Any

from adapters.slack.clients import SlackClient
from adapters.slack.directory import Directory
from adapters.slack.forms import read_answers
from adapters.slack.logs import log
from adapters.slack.messages import read_message, thread_parent
from adapters.slack.replies import ReplyRoute, SlackResponder, Verdict
from adapters.slack.text import Json, unescape
from core.chat.card import Card, paragraph
from core.chat.message import Community, Member
from core.chat.platform import Inbound, Interaction
from core.errors import PlatformError

_FAILED = Card("Something went wrong", (paragraph("That did not work. Please try again."),))
_DRAIN_SECONDS = 5
# Of the three that Slack gives a submission.
_CHECK_SECONDS = 2

Call = Callable[[Interaction], Awaitable[None]]


class Interactions:
    """Each method starts the work and returns soon, so that Slack is acknowledged in time."""

    def __init__(self, inbound: Inbound, client: SlackClient, directory: Directory) -> None:
        self._inbound = inbound
        self._directory = directory
        self._responder = partial(SlackResponder, client, directory)
        self._running: set[asyncio.Task[None]] = set()

    def command(self, community: Community, body: Json) -> None:
        name, argument = _split_command(body["command"], unescape(body.get("text", "")))
        route = ReplyRoute(
            channel_id=body["channel_id"],
            member_id=body["user_id"],
            response_url=body["response_url"],
            # A command's own messages are all private, so there is nothing to overwrite.
            replaces=True,
        )
        self._start(community, body, route, lambda i: self._inbound.on_command(i, name, argument))

    def shortcut(self, community: Community, body: Json) -> None:
        name = body["callback_id"]
        message = read_message(community, body["channel"]["id"], body["message"])

        async def act(interaction: Interaction) -> None:
            post = await self._directory.with_true_author(message)
            await self._inbound.on_message_action(interaction, name, post)

        self._start(community, body, _route_from_message(body, replaces=False), act)

    def click(self, community: Community, body: Json) -> None:
        action = body["actions"][0]
        if action["type"] != "button":
            return
        route = _route_from_message(body, replaces=bool(body["container"].get("is_ephemeral")))
        self._start(
            community, body, route, lambda i: self._inbound.on_button(i, action["action_id"])
        )

    async def submission(self, community: Community, body: Json) -> dict[str, str]:
        """The problems by field, which keep the form open. It waits a moment to learn of any."""
        view = body["view"]
        form_id, answers = view["callback_id"], read_answers(view)
        route = ReplyRoute.model_validate_json(view["private_metadata"])
        verdict: Verdict = asyncio.get_running_loop().create_future()
        task = self._start(
            community, body, route, lambda i: self._inbound.on_form(i, form_id, answers), verdict
        )
        either: list[asyncio.Future[Any]] = [task, verdict]
        await asyncio.wait(either, timeout=_CHECK_SECONDS, return_when=asyncio.FIRST_COMPLETED)
        return {} if verdict.cancel() else verdict.result()

    async def drain(self) -> None:
        """Give work in hand a moment to answer: Slack will not deliver it again."""
        if self._running:
            _, unfinished = await asyncio.wait(self._running, timeout=_DRAIN_SECONDS)
            for task in unfinished:
                task.cancel()

    def _start(
        self,
        community: Community,
        body: Json,
        route: ReplyRoute,
        call: Call,
        verdict: Verdict | None = None,
    ) -> asyncio.Task[None]:
        trigger_id = body["trigger_id"]

        async def run() -> None:
            try:
                member = await self._directory.member(route.member_id)
                interaction = Interaction(
                    id=trigger_id,
                    community=community,
                    platform=community.platform,
                    channel_id=route.channel_id,
                    member=member or Member(route.member_id, name=route.member_id),
                    responder=self._responder(route, trigger_id, verdict),
                    # A thread's first post belongs to the thread, though it shows in the channel.
                    thread_id=(body.get("message") or {}).get("thread_ts", route.thread_ts),
                )
                await call(interaction)
            except Exception as error:
                log.failure(body.get("type", "command"), error)
                # Beside the card, not in its place, so that its buttons can be tried again.
                beside = route.model_copy(update={"replaces": False})
                with log.failures("error notice", PlatformError):
                    await self._responder(beside, trigger_id).reply(_FAILED)

        task = asyncio.create_task(run())
        self._running.add(task)
        task.add_done_callback(self._running.discard)
        return task


def _split_command(command: str, text: str) -> tuple[str, str]:
    if command == "/neutralize":
        return "neutralize", text.strip()
    word, rest, *_ = (*text.split(maxsplit=1), "", "")
    return word.lower(), rest.strip()


def _route_from_message(body: Json, *, replaces: bool) -> ReplyRoute:
    return ReplyRoute(
        channel_id=body["channel"]["id"],
        member_id=body["user"]["id"],
        response_url=body.get("response_url"),
        replaces=replaces,
        thread_ts=thread_parent(body.get("message") or {}),
    )
