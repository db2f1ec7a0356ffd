"""The embedded model behind the async protocols. It does one piece of work at a time."""

import asyncio
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path

from adapters.models.local.catalogue import DEFAULT, cache_folder
from adapters.models.local.checks import check_processor, check_whole
from adapters.models.local.engine import Engine
from adapters.models.local.fetch import fetched
from adapters.models.local.prefixes import Prefixes
from adapters.models.local.scoring import PROMPT_VERSION, Questionnaire, read_score
from adapters.models.local.writing import Writing
from core.compass import Score
from core.errors import BadReplyError, InputError, NotInstalledError, ProviderError
from core.models import Pick, Post, Prompt
from core.usage import Meter, Usage

_WRITING_ATTEMPTS = 2
# Memory bandwidth, not arithmetic, is the limit beyond this.
_MOST_USEFUL_THREADS = 8


@dataclass(frozen=True)
class _Loaded:
    engine: Engine
    questionnaire: Questionnaire
    writing: Writing


class LocalModel:
    prompt_version = PROMPT_VERSION
    deterministic = True

    def __init__(
        self,
        model_file: Path | None = None,
        threads: int | None = None,
        *,
        seed: int | None = None,
        keep_prefixes: bool = True,
        is_optional: bool = False,
    ) -> None:
        """When it `is_optional`, a failed download fails the work in hand, and pauses no other."""
        if model_file is not None and not model_file.is_file():
            raise InputError(f"There is no model file at {model_file}.")
        self.name = (
            "local"
            if model_file is None
            else f"local:{model_file.name}:{model_file.stat().st_size}"
        )
        self._file = model_file
        self._threads = threads or default_threads()
        self._seed = seed
        self._is_optional = is_optional
        self._prefix_folder = cache_folder() / "prefixes" if keep_prefixes else None
        self._turn = asyncio.Lock()
        self._loaded: _Loaded | None = None

    async def prepare(self) -> None:
        """Fetch and load the model. Any call does this if need be."""
        async with self._turn:
            await self._load()

    async def check(self) -> None:
        """Raise what would keep it from loading, as far as that shows without loading it."""
        check_installed()
        await check_processor()
        await asyncio.to_thread(check_whole, self._file or DEFAULT.file)

    async def score(self, posts: Sequence[Post], meter: Meter) -> list[Score]:
        scores = []
        for post in posts:
            async with self._call(meter) as model:
                scores.append(await read_score(post, model.questionnaire, model.writing))
        return scores

    async def write(self, prompts: Sequence[Prompt], meter: Meter) -> list[str]:
        return [await self._write(prompt, meter) for prompt in prompts]

    async def choose(
        self, prompts: Sequence[Prompt], options: Sequence[str], meter: Meter
    ) -> list[Pick]:
        picks = []
        for prompt in prompts:
            async with self._call(meter) as model:
                picks.append(await model.writing.choose(prompt, options))
        return picks

    async def close(self) -> None:
        if loaded := self._loaded:
            self._loaded = None
            await loaded.engine.close()

    async def _write(self, prompt: Prompt, meter: Meter) -> str:
        for _ in range(_WRITING_ATTEMPTS):
            async with self._call(meter) as model:
                if answer := await model.writing.write(prompt):
                    return answer
        raise BadReplyError("The embedded model's answer was empty or cut off.")

    @asynccontextmanager
    async def _call(self, meter: Meter) -> AsyncIterator[_Loaded]:
        async with self._turn:
            model = await self._load()
            model.engine.tokens_read = model.writing.tokens_written = 0
            try:
                yield model
            finally:
                meter.add(Usage(1, model.engine.tokens_read, model.writing.tokens_written))

    async def _load(self) -> _Loaded:
        """A server that has died is started again."""
        if self._loaded and self._loaded.engine.is_running:
            return self._loaded
        await self.close()
        check_installed()
        try:
            file = self._file or await fetched(DEFAULT)
        except ProviderError as error:
            if self._is_optional:
                raise NotInstalledError(str(error)) from None
            raise
        folder = self._prefix_folder and _made(self._prefix_folder)
        engine = await Engine.start(file, self._threads, folder)
        prefixes = Prefixes(engine, file, folder)
        try:
            writing = Writing(engine, prefixes, self._seed)
        except InputError:
            await engine.close()
            raise
        self._loaded = _Loaded(engine, Questionnaire(engine, prefixes), writing)
        return self._loaded


def _made(folder: Path) -> Path:
    # A read-only cache only costs time.
    with suppress(OSError):
        folder.mkdir(parents=True, exist_ok=True)
    return folder


def check_installed() -> None:
    if not all(map(find_spec, ("xllamacpp", "gguf"))):
        raise NotInstalledError(
            "The embedded language model is not installed. Run `pip install '.[local]'` in the "
            "POLQUAD folder, or set POLQUAD_MODEL to a hosted model."
        )


def default_threads() -> int:
    """The cores that this process may use, within a container's quota."""
    from loky import cpu_count

    return min(int(cpu_count()), _MOST_USEFUL_THREADS)
