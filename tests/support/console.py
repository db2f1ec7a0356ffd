"""A moderator's browser, without the pages' script."""

import re

from bot.console.server import ROUTES
from tests.support.chats import showing


class Browser:
    def __init__(self, session):
        self.session, self.base, self.csrf = session, "", ""

    async def ask(self, method, path, **options):
        path = path if path.startswith("/") else f"{self.base}/{path}"
        async with self.session.request(method, path, **options) as response:
            self.response = response
            return response.status, await response.text()

    async def post(self, path, **form):
        return await self.ask("POST", path, data={"csrf": self.csrf} | form)

    async def sign_in(self, link):
        status, page = await self.ask("POST", link)
        if status == 200:
            self.base = self.response.url.path.removesuffix("/queue")
            self.csrf = re.search(r'name="csrf" value="(\w+)"', page)[1]
        return status

    async def statuses_everywhere(self, base):
        paths = [(method, re.sub("{.*}", "1", path)) for method, path, _ in ROUTES]
        form = {"csrf": self.csrf, "do": "confirm"}
        answers = [
            await self.ask(method, f"{base}/{path}?case=1", data=form if method == "POST" else None)
            for method, path in [*paths, ("GET", "changes")]
        ]
        assert not any("traitors" in page for _, page in answers)
        return {status for status, _ in answers}


async def link_for(chat, member):
    reply = await showing(await chat.command(member, "console", channel=chat.review), "/sign-in/")
    return re.search(r"/sign-in/[\w-]+", reply)[0]
