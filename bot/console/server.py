"""Serves the console's pages, beside the bot or alone."""

import asyncio
from collections.abc import AsyncIterator, Iterable
from contextlib import asynccontextmanager
from functools import partial
from importlib.resources import files

from aiohttp import web

from bot.console import access, incidents, queue, report, status, trying, tuning
from bot.console.rendering import stylesheet
from bot.console.visit import Route, Site
from bot.runtime import Runtime
from core.chat.platform import Platform
from core.errors import InputError

ROUTES: tuple[Route, ...] = (
    *queue.ROUTES,
    *incidents.ROUTES,
    *report.ROUTES,
    *tuning.ROUTES,
    *trying.ROUTES,
    *status.ROUTES,
    ("POST", "sign-out", access.sign_out),
)
_SCRIPTS = [each.name for each in files("bot.console").iterdir() if each.name.endswith(".js")]


@asynccontextmanager
async def serving_console(runtime: Runtime, platforms: Iterable[Platform]) -> AsyncIterator[str]:
    """Yield its address in a browser."""
    settings = runtime.settings
    with runtime.database.reading_apart() as database:
        site = Site(runtime, database, {platform.name: platform for platform in platforms})
        # A line of the access log would hold a sign-in link.
        runner = web.AppRunner(_application(site), access_log=None, shutdown_timeout=2)
        await runner.setup()
        try:
            try:
                await web.TCPSite(runner, settings.console_host, settings.console_port).start()
            except OSError as error:
                raise InputError(
                    f"The console cannot listen on {settings.console_host}, port "
                    f"{settings.console_port} ({error.strerror}). Choose another port."
                ) from None
            port = runner.addresses[0][1]
            yield settings.model_copy(update={"console_port": port}).console_address
        finally:
            await runner.cleanup()
            await site.background.close()


def _application(site: Site) -> web.Application:
    app = web.Application(
        middlewares=[access.guard(site.runtime.settings)], client_max_size=trying.LARGEST_UPLOAD
    )
    app.add_routes(
        [
            web.get("/", partial(access.go_home, site)),
            web.get("/sign-in/{token}", partial(access.offer_sign_in, site)),
            web.post("/sign-in/{token}", partial(access.sign_in, site)),
            web.get("/console.css", _styles),
            *(web.get(f"/{name}", partial(_script, name)) for name in _SCRIPTS),
            web.get("/c/{key}/changes", partial(access.poll, site)),
            *(
                web.route(method, f"/c/{{key}}/{path}", access.admitted(site, handler))
                for method, path, handler in ROUTES
            ),
            web.route("*", "/{other:.*}", partial(access.refuse, site)),
        ]
    )
    return app


async def _styles(_: web.Request) -> web.Response:
    return web.Response(text=stylesheet(), content_type="text/css")


async def _script(name: str, _: web.Request) -> web.Response:
    script = await asyncio.to_thread((files("bot.console") / name).read_bytes)
    return web.Response(body=script, content_type="text/javascript")
