"""What a page's handler is given: who is here, in which community, and how to answer them."""

from collections.abc import Awaitable, Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import urlencode
from zoneinfo import ZoneInfo

from aiohttp import web

from bot.background import Background
from bot.chat.context import Moderator, NotAllowedError
from bot.chat.names import names_in
from bot.console.rendering import page
from bot.features.report.gather import learn_channel_names
from bot.runtime import Runtime
from core.chat.card import Answers
from core.chat.message import Community
from core.chat.platform import Platform
from core.chat.policy import Policy
from core.text.mentions import Kind, Mention, mentions_in
from storage import cases, reporting
from storage.db.database import Database
from storage.reporting.backlog import latest_change

_CHANNELS_LOOKED_UP = 10


@dataclass(frozen=True)
class Outcome:
    """What came of a click, shown once on the next page."""

    text: str
    is_problem: bool = False
    # The receipt that Undo hands in.
    undo: str = ""


@dataclass
class Desk:
    """What one sign-in has in hand. It is in memory only, and goes when the sign-in does."""

    outcome: Outcome | None = None
    work: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Site:
    runtime: Runtime
    database: Database
    platforms: Mapping[str, Platform]
    background: Background = field(default_factory=Background)
    # By the hash of a session's token.
    desks: dict[str, Desk] = field(default_factory=dict)

    def key_of(self, community: Community) -> str:
        """Its name in a URL. A scanned file's id could hold anything."""
        return self.database.digest("console", community.platform, community.id)[:12]

    async def stamp(
        self, community: Community, case_id: int, urgent: Mapping[Community, int]
    ) -> str:
        """It differs whenever a page that shows this case is out of date."""
        latest = await self.database.read(latest_change, community, case_id)
        return self.database.digest(latest, *(f"{it.id} {count}" for it, count in urgent.items()))


@dataclass(frozen=True)
class Visit:
    site: Site
    request: web.Request
    moderator: Moderator
    policy: Policy
    desk: Desk
    csrf_token: str
    # Those that this sign-in may open.
    communities: tuple[Community, ...]
    # What was posted, if anything.
    form: Answers
    # How many urgent cases are open in each of the others that has any.
    urgent_elsewhere: Mapping[Community, int]

    @property
    def community(self) -> Community:
        return self.moderator.community

    @property
    def database(self) -> Database:
        return self.site.database

    @property
    def is_admin(self) -> bool:
        return self.moderator.member is None or self.moderator.member.is_admin

    @property
    def zone(self) -> ZoneInfo:
        return ZoneInfo(self.policy.time_zone)

    def url(self, path: str, **query: object) -> str:
        given = urlencode({name: value for name, value in query.items() if value})
        return f"/c/{self.site.key_of(self.community)}/{path}" + f"?{given}" * bool(given)

    def asked(self, name: str) -> str:
        return self.request.query.get(name, "")

    def typed(self, name: str) -> str:
        return self.form.one(name) or ""

    def redirect(self, url: str, outcome: Outcome | None = None) -> web.Response:
        self.desk.outcome = outcome
        return web.Response(status=303, headers={"Location": url})

    def render(
        self, template: str, *, problem: str | None = None, **values: object
    ) -> web.Response:
        """With a problem, this is a refused form, which the template fills from `typed`."""
        outcome = Outcome(problem, is_problem=True) if problem else None
        if not outcome and "X-Live" not in self.request.headers:
            outcome, self.desk.outcome = self.desk.outcome, None
        return page(template, 422 if problem else 200, visit=self, outcome=outcome, **values)

    async def mentions(self, *texts: str | None) -> dict[Mention, str]:
        """Names for whatever these mention: the platform's, or else the last that were stored."""
        said, platform = " ".join(filter(None, texts)), self.moderator.platform
        if not (found := mentions_in(said)):
            return {}
        ids = {each.id for each in found}
        stored = {
            Kind.MEMBER: await self.database.read(cases.authors, self.community, among=ids),
            Kind.CHANNEL: await self.database.read(reporting.channel_names, self.community),
        }
        names = {}
        for each in found:
            if (name := stored.get(each.kind, {}).get(each.id, each.id)) != each.id:
                names[each] = name
            # A mention on Slack may bring its own label.
            elif f"{each.id}|" not in said:
                names[each] = f"unknown-{each.kind.name.lower()}"
        return names | (await names_in(platform, self.community, said) if platform else {})

    async def channel_names(self, channel_ids: Iterable[str]) -> dict[str, str]:
        """Without the platform, a channel that no report has named goes by its id."""
        names = await self.database.read(reporting.channel_names, self.community)
        unknown = [id_ for id_ in dict.fromkeys(channel_ids) if id_ not in names]
        if platform := self.moderator.platform:
            asked = unknown[:_CHANNELS_LOOKED_UP]
            names |= await learn_channel_names(self.database, platform, self.community, asked)
        return names


Handler = Callable[[Visit], Awaitable[web.StreamResponse]]
# A method, a path under the community's, and its handler.
Route = tuple[str, str, Handler]


def refused_on(show: Callable[[Visit, str], Awaitable[web.Response]], act: Handler) -> Handler:
    """When `act` refuses a form, its page is shown again with the reason and what was typed."""

    async def handle(visit: Visit) -> web.StreamResponse:
        try:
            return await act(visit)
        except NotAllowedError as refusal:
            return await show(visit, str(refusal))

    return handle
