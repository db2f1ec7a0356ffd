"""The embedded model behind the async protocols. All inference happens on one thread."""

import asyncio
import os
import sys
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from tenacity import AsyncRetrying, retry_if_exception_type, stop_after_attempt

from adapters.models.local.catalogue import DEFAULT, Weights, cache_folder
from adapters.models.local.scoring import PROMPT_VERSION, read_score
from core.compass import Score
from core.errors import BadReplyError, InputError, ProviderError
from core.models import Pick, Post, Prompt
from core.usage import Meter, Usage

if TYPE_CHECKING:
    from adapters.models.local.runtime import Runtime

T = TypeVar("T")

_WRITING_ATTEMPTS = 2
# Memory bandwidth, not arithmetic, is the limit beyond this.
_MOST_USEFUL_THREADS = 8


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
    ) -> None:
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
        self._prefix_folder = cache_folder() / "prefixes" if keep_prefixes else None
        self._thread = ThreadPoolExecutor(1, "embedded-model")
        self._preparing = asyncio.Lock()
        self._runtime: Runtime | None = None
        self._unfinished: set[threading.Event] = set()

    async def prepare(self) -> None:
        """Fetch and load the model. Any call does this if need be."""
        async with self._preparing:
            if self._runtime is None:
                check_installed()
                file = self._file or await fetched(DEFAULT)
                await asyncio.wrap_future(self._thread.submit(self._load, file))

    async def score(self, posts: Sequence[Post], meter: Meter) -> list[Score]:
        return await self._run(
            lambda runtime: [
                read_score(post, runtime.questionnaire, runtime.writing) for post in posts
            ],
            len(posts),
            meter,
        )

    async def write(self, prompts: Sequence[Prompt], meter: Meter) -> list[str]:
        answers = [""] * len(prompts)

        async def write_missing() -> None:
            missing = {n: prompt for n, prompt in enumerate(prompts) if not answers[n]}
            written = await self._run(
                lambda runtime: runtime.writing.write(list(missing.values())), len(missing), meter
            )
            for index, answer in zip(missing, written, strict=True):
                answers[index] = answer
            if not all(answers):
                raise BadReplyError("The embedded model's answer was empty or cut off.")

        await AsyncRetrying(
            retry=retry_if_exception_type(BadReplyError),
            stop=stop_after_attempt(_WRITING_ATTEMPTS),
            reraise=True,
        )(write_missing)
        return answers

    async def choose(
        self, prompts: Sequence[Prompt], options: Sequence[str], meter: Meter
    ) -> list[Pick]:
        return await self._run(
            lambda runtime: [runtime.writing.choose(prompt, options) for prompt in prompts],
            len(prompts),
            meter,
        )

    async def close(self) -> None:
        for stop in self._unfinished:
            stop.set()
        await asyncio.wrap_future(self._thread.submit(self._unload))

    async def _run(self, work: "Callable[[Runtime], T]", calls: int, meter: Meter) -> T:
        await self.prepare()
        stop = threading.Event()

        def on_engine_thread() -> T:
            if (runtime := self._runtime) is None:
                raise ProviderError("The embedded model was closed.")
            runtime.begin(stop)
            try:
                return work(runtime)
            finally:
                meter.add(Usage(calls, runtime.engine.tokens_read, runtime.writing.tokens_written))

        self._unfinished.add(stop)
        try:
            return await asyncio.wrap_future(self._thread.submit(on_engine_thread))
        finally:
            # After a cancellation, this ends the work on the engine's thread too.
            stop.set()
            self._unfinished.discard(stop)

    def _load(self, file: Path) -> None:
        from adapters.models.local.runtime import Runtime

        self._runtime = self._runtime or Runtime(
            file, self._threads, self._prefix_folder, self._seed
        )

    def _unload(self) -> None:
        if self._runtime is not None:
            self._runtime.engine.close()
            self._runtime = None


def check_installed() -> None:
    if not all(map(find_spec, ("llama_cpp", "gguf"))):
        raise InputError(
            "The embedded model is not installed. Run `pip install '.[local]'` in the POLQUAD "
            "folder, or set POLQUAD_MODEL to a hosted model."
        )


async def fetched(weights: Weights) -> Path:
    """The model's file, downloaded first if it is not in the cache."""
    if weights.file.exists():
        return weights.file
    # -P: a folder called `core` or `adapters` in the working directory must not be imported.
    fetcher = await asyncio.create_subprocess_exec(
        sys.executable,
        *("-P", "-m", "adapters.models.local.fetch", weights.name),
        stdout=asyncio.subprocess.PIPE,
    )
    try:
        reason, _ = await fetcher.communicate()
    finally:
        if fetcher.returncode is None:
            fetcher.kill()
            await fetcher.wait()
    if fetcher.returncode != 0:
        cause = reason.decode(errors="replace").strip() or "it was interrupted"
        raise ProviderError(f"Could not fetch {weights.name}: {cause}")
    return weights.file


def default_threads() -> int:
    return min(_usable_cores(), _MOST_USEFUL_THREADS)


def _usable_cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1
