"""Answers to one command, click or form."""

import asyncio
from collections.abc import Sequence
from dataclasses import replace

from slack_sdk.web.async_client import AsyncWebClient

from adapters.slack.directory import Directory
from adapters.slack.errors import core_errors
from adapters.slack.forms import form_view, needs_groups
from adapters.slack.outbox import open_direct, upload_files
from adapters.slack.replies import ReplyRoute, send_reply
from core.chat.card import Attachment, Card, Form, Option, paragraph
from core.chat.platform import ReplyToken
from core.errors import GoneError, RefusedError

# A submitted form's problems by field, which Slack awaits. None closes the form.
Verdict = asyncio.Future[dict[str, str]]

_FILES_NOTE = paragraph("The files are in your direct messages with this app.")


class SlackResponder:
    def __init__(
        self,
        client: AsyncWebClient,
        directory: Directory,
        route: ReplyRoute,
        *,
        trigger_id: str | None,
        verdict: Verdict | None = None,
    ) -> None:
        self._client = client
        self._directory = directory
        self._route = route
        self._trigger_id = trigger_id
        self._verdict = verdict

    async def reject(self, field: str, problem: str) -> bool:
        return self._settle({field: problem})

    def _settle(self, problems: dict[str, str]) -> bool:
        if self._verdict is None or self._verdict.done():
            return False
        self._verdict.set_result(problems)
        return True

    async def reply(self, card: Card, files: Sequence[Attachment] = ()) -> ReplyToken:
        self._settle({})
        if files:
            # A private reply cannot carry files.
            direct_id = await open_direct(self._client, self._route.member_id)
            await upload_files(self._client, direct_id, files)
            card = replace(card, sections=(*card.sections, _FILES_NOTE))
        try:
            await send_reply(self._client, self._route, card)
        except GoneError:
            # A form can stay open for longer than its response URL lasts.
            self._route = self._route.without_url()
            await send_reply(self._client, self._route, card)
        return self._route.token()

    async def open(self, form: Form) -> None:
        if self._trigger_id is None:
            raise RefusedError("A form cannot answer another form.")
        groups = await self._directory.groups() if needs_groups(form) else []
        view = form_view(
            form,
            groups=[Option(group.id, group.name) for group in groups],
            # A submission comes with neither a channel nor a response URL.
            private_metadata=self._route.model_dump_json(),
        )
        with core_errors():
            await self._client.views_open(trigger_id=self._trigger_id, view=view)
