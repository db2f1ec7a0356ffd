"""The health and Prometheus endpoints of a running process."""

import logging
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager

from aiohttp import web
from prometheus_client import CONTENT_TYPE_LATEST

from bot.monitoring.health import Health, Status
from bot.monitoring.metrics import exposition
from bot.wiring import Toolkit
from core.platform import Connection

log = logging.getLogger(__name__)


@asynccontextmanager
async def monitoring(toolkit: Toolkit, connections: Sequence[Connection]) -> AsyncIterator[None]:
    host, port = toolkit.settings.monitor_host, toolkit.settings.monitor_port
    if not port:
        yield
        return
    health = Health(toolkit, connections)
    runner = web.AppRunner(_application(health), access_log=None, shutdown_timeout=1)
    await runner.setup()
    try:
        await _listen(runner, host, port)
        yield
    finally:
        await runner.cleanup()
        health.close()


async def _listen(runner: web.AppRunner, host: str, port: int) -> None:
    try:
        await web.TCPSite(runner, host, port).start()
    except (OSError, UnicodeError) as error:
        log.warning(
            "Health and metrics are off, because port %d on %s cannot be used (%s). Give each "
            "process on a machine its own POLQUAD_MONITOR_PORT, and check POLQUAD_MONITOR_HOST.",
            *(port, host, str(getattr(error, "strerror", error)).rpartition(": ")[2]),
        )
    else:
        log.info("Health and metrics are on %s, port %d.", host, port)


def _application(health: Health) -> web.Application:
    async def answer(*passing: Status) -> web.Response:
        reading = await health.read()
        body = {"status": reading.status, "problems": reading.problems}
        return web.json_response(body, status=200 if reading.status in passing else 503)

    async def is_alive(_: web.Request) -> web.Response:
        return await answer(Status.OK, Status.DEGRADED)

    async def is_ready(_: web.Request) -> web.Response:
        return await answer(Status.OK)

    async def metrics(_: web.Request) -> web.Response:
        body = exposition(await health.read())
        return web.Response(body=body, headers={"Content-Type": CONTENT_TYPE_LATEST})

    application = web.Application()
    application.add_routes(
        [web.get("/health", is_alive), web.get("/ready", is_ready), web.get("/metrics", metrics)]
    )
    return application
