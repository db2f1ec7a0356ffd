"""The whole bot in the test's own process: real storage, queues and litellm."""

from contextlib import AsyncExitStack, nullcontext

from bot.app import running
from bot.app.running import TASKS, running_bot
from bot.chat.router import subcommands, with_help
from bot.chat.routes import MessageRoute
from bot.jobs.sweep import unfinished
from bot.runtime import open_runtime
from storage import cases
from storage.intake import receipts
from tests.support.intake import screening_lunch
from tests.support.samples import eventually

ROUTES = with_help(running.ROUTES)


def of_kind(kind):
    return [route for route in ROUTES if isinstance(route, kind)]


def spec_of(kind, name):
    return next(route.spec for route in of_kind(kind) if route.spec.name == name)


class RunningBot:
    """An `Inbound` that stays in place while the bot behind it is restarted."""

    subcommands = subcommands(ROUTES)
    message_actions = tuple(route.spec for route in of_kind(MessageRoute))

    def __init__(self, settings, *, own_screen=False):
        self._own_screen = own_screen
        # A scenario that restarts the bot means to interrupt its jobs.
        self.settings = settings.model_copy(update={"drain_seconds": 0})
        self._stack = AsyncExitStack()
        self._router = None

    def __getattr__(self, name):
        if name.startswith("on_"):
            return getattr(self._router, name) if self._router else _unheard
        raise AttributeError(name)

    async def start(self, chat):
        self._chat = chat
        enter = self._stack.enter_async_context
        with nullcontext() if self._own_screen else screening_lunch():
            runtime = await enter(open_runtime(self.settings, pause_seconds=0.1))
        self.runtime, self.database = runtime, runtime.database
        self._router = await enter(running_bot(runtime, [chat.platform], sweep_seconds=1))

    async def stop(self):
        await self._stack.aclose()

    async def restart(self, **settings):
        await self.stop()
        self.settings = self.settings.model_copy(update=settings)
        await self.start(self._chat)

    async def idle(self):
        """Wait until no row is unfinished."""
        community = self._chat.community
        tasks = sorted(TASKS, key=lambda task: task.name != "rewriting")

        def is_idle(session):
            busy = next((task for task in tasks if task.unfinished(session, community)), None)
            if busy is None:
                return True
            # It is asked first next time, so that most polls end at one query.
            tasks.sort(key=lambda task: task is not busy)
            # A capped community's rows may not count.
            return not any(unfinished(session, community, some) for some in ([busy], tasks))

        await eventually(lambda: self.database.read(is_idle), pause=0.08)

    async def cases(self):
        return await self.database.read(cases.page, self._chat.community, after_id=0, limit=100)

    async def counts(self):
        return await self.database.read(receipts.totals, self._chat.community)


async def _unheard(*_, **__):
    return None
