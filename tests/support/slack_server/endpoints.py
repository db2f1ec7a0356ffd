"""The HTTP side: tokens, faults on demand, response URLs and uploads."""

import asyncio
from collections import defaultdict, deque

from aiohttp import web

from tests.support.slack_server.methods import Methods
from tests.support.slack_server.state import ADMIN_TOKEN, APP_TOKEN, BOT_TOKEN, ApiError

RESPONSE_URL_POSTS = 5
RESPONSE_URL_SECONDS = 30 * 60


class Endpoints:
    def __init__(self, workspace, socket_mode):
        self._workspace = workspace
        self._methods = Methods(workspace, socket_mode)
        self.calls: list[str] = []
        self.faults: dict[str, deque[str]] = defaultdict(deque)
        self.gates: dict[str, asyncio.Event] = {}
        self.app = web.Application(client_max_size=50 * 2**20)
        self.app.add_routes(
            [
                web.route("*", "/api/{method}", self._api),
                web.post("/respond/{id}", self._respond),
                web.post("/upload/{id}", self._upload),
                web.get("/files/{id}", self._download),
                web.get("/socket/{ticket}", socket_mode.serve),
            ]
        )

    async def _api(self, request):
        method = request.match_info["method"]
        self.calls.append(method)
        is_json = request.content_type == "application/json"
        args = {**request.query, **(await request.json() if is_json else await request.post())}
        if method in self.gates:
            await self.gates[method].wait()
        fault = self.faults[method].popleft() if self.faults[method] else None
        if fault == "ratelimited":
            refusal = {"ok": False, "error": fault}
            return web.json_response(refusal, status=429, headers={"Retry-After": "0"})
        if fault == "outage":
            return web.Response(status=503, text="<html></html>", content_type="text/html")
        try:
            if fault not in (None, "lost_answer"):
                raise ApiError(fault)
            token = APP_TOKEN if method == "apps.connections.open" else BOT_TOKEN
            given = request.headers.get("Authorization")
            args["is_admin"] = given == f"Bearer {ADMIN_TOKEN}"
            may_be_admins = method in ("auth.test", "chat.delete")
            if given != f"Bearer {token}" and not (args["is_admin"] and may_be_admins):
                raise ApiError("invalid_auth")
            answer = {"ok": True} | await self._methods.call(method, args)
        except ApiError as error:
            answer = {"ok": False, "error": str(error)} | error.fields
        if fault == "lost_answer":
            request.transport.abort()
        scopes = "chat:write" if args.get("is_admin") else ",".join(self._workspace.scopes)
        return web.json_response(answer, headers={"X-OAuth-Scopes": scopes})

    async def _respond(self, request):
        url = self._workspace.response_urls[request.match_info["id"]]
        if self._workspace.now() - url.issued_at > RESPONSE_URL_SECONDS:
            return web.Response(status=404, text="expired_url")
        if url.posts >= RESPONSE_URL_POSTS:
            return web.Response(status=404, text="used_url")
        url.posts += 1
        payload = await request.json()
        try:
            # After a click, Slack replaces the message unless it is told not to.
            if url.source is not None and payload.get("replace_original", True):
                if url.source.only_for is None:
                    self._workspace.violations.append("a reply overwrote a shared message")
                self._workspace.update_sent(url.source, payload)
            else:
                is_public = payload.get("response_type") == "in_channel"
                only_for = None if is_public else url.member_id
                self._workspace.add_sent(url.channel_id, payload, only_for=only_for)
        except ApiError as error:
            return web.json_response({"ok": False, "error": str(error)}, status=400)
        return web.Response(text="ok")

    async def _upload(self, request):
        self._workspace.files[request.match_info["id"]].content = await request.read()
        return web.Response(text="OK")

    async def _download(self, request):
        is_ours = request.headers.get("Authorization") == f"Bearer {BOT_TOKEN}"
        if not is_ours or "files:read" not in self._workspace.scopes:
            raise web.HTTPForbidden
        return web.Response(body=self._workspace.files[request.match_info["id"]].content)
