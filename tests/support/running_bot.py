"""The whole bot in the test's own process: real storage, queues and litellm."""

from contextlib import AsyncExitStack

from bot.chat import routes
from bot.jobs.sweep import unfinished
from bot.service import running_bot
from bot.wiring import open_toolkit
from storage import cases, counts
from tests.support.samples import LunchScreen, eventually


class RunningBot:
    """An `Inbound` that stays in place while the bot behind it is restarted."""

    subcommands = tuple(routes.SUBCOMMANDS)
    message_actions = tuple(routes.MESSAGE_ACTIONS)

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
        toolkit = await enter(open_toolkit(self.settings, pause_seconds=0.1))
        self.database = toolkit.database
        screen = await toolkit.load_screen() if self._own_screen else LunchScreen()
        self._router = await enter(
            running_bot(toolkit, screen, [chat.platform], sweep_seconds=0.25)
        )

    async def stop(self):
        await self._stack.aclose()

    async def restart(self, **settings):
        await self.stop()
        self.settings = self.settings.model_copy(update=settings)
        await self.start(self._chat)

    async def idle(self):
        """Wait until no row is unfinished."""

        async def is_idle():
            return not await self.database.read(unfinished, self._chat.community)

        await eventually(is_idle)

    async def cases(self):
        return await self.database.read(cases.page, self._chat.community, after_id=0, limit=100)

    async def counts(self):
        return await self.database.read(counts.totals, self._chat.community)


async def _unheard(*_, **__):
    return None
