"""Who gets in. Every page goes through `admitted`, and every request through `guard`."""

import hmac
import logging
import secrets
from collections import defaultdict
from collections.abc import Awaitable, Callable
from urllib.parse import urlsplit

from aiohttp import web
from aiohttp.typedefs import Handler as WebHandler
from aiohttp.typedefs import Middleware

from bot.chat.context import Moderator, NotAllowedError
from bot.chat.moderating import moderates
from bot.chat.routes import row_id
from bot.console.rendering import message, page
from bot.console.visit import Desk, Handler, Site, Visit
from bot.settings import Settings
from core.chat.card import Answers
from core.chat.message import FILE_PLATFORM, Community, Member
from core.errors import PlatformError, PolquadError
from storage import cases, communities
from storage.columns import storable
from storage.communities import sign_ins
from storage.tables import SignIn

log = logging.getLogger(__name__)

COOKIE = "polquad_console"
# What the operator sees of an empty data folder.
NOTHING_YET = Community(FILE_PLATFORM, "nothing yet")

_LOOPBACK = {"127.0.0.1", "localhost", "::1"}
_DESKS_KEPT = 500
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; "
        "connect-src 'self'; form-action 'self'; frame-ancestors 'none'; base-uri 'none'"
    ),
    "Cache-Control": "no-store",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}
_NEW_LINK = (
    "For a new link, run /polquad console in chat, or `polquad console --link` on its machine."
)


class RefusalError(Exception):
    def __init__(self, status: int, title: str, advice: str) -> None:
        self.response = message(status, title, advice)


def guard(settings: Settings) -> Middleware:
    """Refuses a foreign Host, as a rebound name sends, and a form from another site."""
    public = urlsplit(settings.console_url or "")

    @web.middleware
    async def guarded(request: web.Request, handler: WebHandler) -> web.StreamResponse:
        response: web.StreamResponse
        try:
            if _host_name(request.host) not in _LOOPBACK | ({public.hostname} - {None}):
                raise RefusalError(421, "Wrong address", "Behind a proxy, set POLQUAD_CONSOLE_URL.")
            origin = request.headers.get("Origin")
            ours = (None, f"http://{request.host}", f"{public.scheme}://{public.netloc}".lower())
            if request.method not in ("GET", "HEAD") and origin not in ours:
                raise RefusalError(403, "Refused", "That form came from another site.")
            response = await handler(request)
        except RefusalError as refusal:
            response = refusal.response
        except NotAllowedError as refusal:
            response = message(404, "Not here", str(refusal))
        except web.HTTPRequestEntityTooLarge:
            most = f"The console takes up to {request.client_max_size // 2**20} MB at a time."
            response = message(413, "That is too large", f"{most} `polquad scan` has no limit.")
        except web.HTTPException as error:
            response = message(error.status, error.reason, "Go back, and check what you sent.")
        except PolquadError as error:
            response = message(503, "That did not work", f"{error} Try again in a moment.")
        except Exception:
            log.exception("A console page failed.")
            response = message(500, "That did not work", "The bot's log says why.")
        response.headers.update(_HEADERS)
        return response

    return guarded


def _host_name(host: str) -> str | None:
    try:
        return None if "@" in host else urlsplit(f"//{host}").hostname
    except ValueError:
        return None


async def offer_sign_in(site: Site, request: web.Request) -> web.Response:
    """Only the button spends the link, so a chat's preview of it does not."""
    if await sign_ins.find(site.database, request.match_info["token"], is_link=True) is None:
        raise RefusalError(403, "This link is used or has expired", _NEW_LINK)
    return page("sign_in.html", nonce=secrets.token_urlsafe())


async def sign_in(site: Site, request: web.Request) -> web.Response:
    nonce = (await _form(request)).one("nonce")
    token = await sign_ins.redeem(site.database, request.match_info["token"], nonce)
    if token is None:
        raise RefusalError(403, "This link is used or has expired", _NEW_LINK)
    response = web.Response(status=303, headers={"Location": "/"})
    response.set_cookie(
        COOKIE,
        token,
        max_age=int(sign_ins.SESSION_LIFETIME.total_seconds()),
        httponly=True,
        samesite="Strict",
        secure=site.runtime.settings.console_address.startswith("https:"),
    )
    return response


async def sign_out(visit: Visit) -> web.Response:
    session = await _session(visit.site, visit.request)
    await visit.database.write(sign_ins.end, session)
    visit.site.desks.pop(session.token_hash, None)
    response = message(200, "You are signed out", _NEW_LINK)
    response.del_cookie(COOKIE)
    return response


async def go_home(site: Site, request: web.Request) -> web.Response:
    session = await _session(site, request)
    await _member(site, session)
    first, *_ = await _open_to(site, session)
    return web.Response(status=303, headers={"Location": f"/c/{site.key_of(first)}/queue"})


async def refuse(site: Site, request: web.Request) -> web.Response:
    await _session(site, request)
    return message(404, "There is no such page", "Go back, or open the queue.")


async def poll(site: Site, request: web.Request) -> web.Response:
    """A page asks this every few seconds, and fetches itself again when the answer differs.

    The platform is not asked who they are, so this gives away nothing of any case.
    """
    allowed = await _open_to(site, await _session(site, request))
    community, case_id = _chosen(site, request, allowed), row_id(request.query.get("case", ""))
    urgent = await _urgent_elsewhere(site, community, allowed)
    return web.Response(text=await site.stamp(community, case_id or 0, urgent))


async def _urgent_elsewhere(
    site: Site, community: Community, allowed: tuple[Community, ...]
) -> dict[Community, int]:
    return await site.database.read(cases.count_urgent, [it for it in allowed if it != community])


def admitted(
    site: Site, handler: Handler
) -> Callable[[web.Request], Awaitable[web.StreamResponse]]:
    async def handle(request: web.Request) -> web.StreamResponse:
        session = await _session(site, request)
        allowed = await _open_to(site, session)
        community = _chosen(site, request, allowed)
        member = await _member(site, session)
        csrf_token = site.database.digest("csrf", session.token_hash)
        form = await _form(request)
        sent_token = (form.one("csrf") or "").encode()
        if request.method == "POST" and not hmac.compare_digest(sent_token, csrf_token.encode()):
            raise RefusalError(403, "That form is out of date", "Go back, reload and try again.")
        if session.token_hash not in site.desks and len(site.desks) >= _DESKS_KEPT:
            del site.desks[next(iter(site.desks))]
        platform = site.platforms.get(community.platform)
        visit = Visit(
            site,
            request,
            Moderator(community, site.database, member, platform),
            await site.database.read(communities.policy_for, community),
            site.desks.setdefault(session.token_hash, Desk()),
            csrf_token,
            allowed,
            form,
            await _urgent_elsewhere(site, community, allowed),
        )
        return await handler(visit)

    return handle


async def _session(site: Site, request: web.Request) -> SignIn:
    found = await sign_ins.find(site.database, request.cookies.get(COOKIE, ""), is_link=False)
    if found is None:
        raise RefusalError(401, "Sign in first", _NEW_LINK)
    return found


async def _open_to(site: Site, session: SignIn) -> tuple[Community, ...]:
    if session.community:
        return (session.community,)
    known = [row.community for row in await site.database.read(communities.present)]
    files = [each for each in reversed(known) if each.platform == FILE_PLATFORM]
    return (*(each for each in known if each.is_in_chat), *files) or (NOTHING_YET,)


def _chosen(site: Site, request: web.Request, allowed: tuple[Community, ...]) -> Community:
    is_operators = allowed[0].platform == FILE_PLATFORM
    for community in (*allowed, *[NOTHING_YET] * is_operators):
        if site.key_of(community) == request.match_info["key"]:
            return community
    raise RefusalError(403, "This is not your community", _NEW_LINK)


async def _member(site: Site, session: SignIn) -> Member | None:
    """None for the operator. A member is looked up afresh, so that losing a role ends it."""
    if (community := session.community) is None:
        return None
    try:
        if (platform := site.platforms.get(community.platform)) is None:
            raise PlatformError("This console is not connected to your chat.")
        member = await platform.member(community, session.member_id or "")
        if member and await moderates(site.database, platform, community, member):
            return member
    except PlatformError as error:
        raise RefusalError(503, "I cannot check that you are a moderator", str(error)) from None
    await site.database.write(sign_ins.end, session)
    site.desks.pop(session.token_hash, None)
    raise RefusalError(403, "You are not a moderator here", "An admin can name you as one.")


async def _form(request: web.Request) -> Answers:
    values: defaultdict[str, tuple[str, ...]] = defaultdict(tuple)
    try:
        posted = await request.post()
    except (ValueError, LookupError):
        raise web.HTTPBadRequest from None
    for name, value in posted.items():
        if isinstance(value, str):
            values[name] += (storable(value).replace("\r\n", "\n"),) * bool(value)
    return Answers(dict(values))
