"""Steps that are done side by side and paid for once, so that an interrupted run resumes."""

import asyncio
import hashlib
import json
import time
from collections import defaultdict
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Generic, TypeVar

from pydantic import TypeAdapter
from rich.progress import Progress

from adapters.models.editor.base import EDITOR_VERSION
from bot.background import cancel_all
from bot.research.figures import Report
from bot.terminal import bar
from core.compass import Score
from core.errors import BadReplyError, InputError, PolquadError
from core.files import write_whole
from core.models import Edited, Editor, Model, Pick, Post, Prompt
from core.scoring.calculator import TextScorer
from core.usage import Meter, Usage

T = TypeVar("T")
R = TypeVar("R")


class Journal(Generic[T]):
    """A JSON Lines file of values, each under a hash of all that it depends on."""

    def __init__(self, path: Path, kind: type[T]) -> None:
        self._path = path
        self._adapter = TypeAdapter(kind)
        self._values: dict[str, T] = {}
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.touch()
            content = path.read_bytes()
        except OSError as error:
            raise InputError(f"Cannot keep results in {path.parent}: {error.strerror}.") from None
        self._is_torn = bool(content) and not content.endswith(b"\n")
        for line in content.splitlines():
            # A line cut short by a crash is just work to do again.
            with suppress(ValueError, KeyError, TypeError):
                entry = json.loads(line)
                self._values[entry["key"]] = self._adapter.validate_python(entry["value"])

    def get(self, key: object) -> T | None:
        return self._values.get(_digest(key))

    def add(self, key: object, value: T) -> T:
        entry = {"key": _digest(key), "value": self._adapter.dump_python(value, mode="json")}
        with self._path.open("a", encoding="utf-8") as file:
            file.write("\n" * self._is_torn + json.dumps(entry) + "\n")
        self._is_torn = False
        self._values[_digest(key)] = value
        return value


def _digest(key: object) -> str:
    return hashlib.sha256(json.dumps(key).encode()).hexdigest()[:24]


@dataclass(frozen=True)
class Reading:
    text: str
    score: Score


class ScoreBook:
    def __init__(self, calculator: TextScorer, passes: int, folder: Path) -> None:
        self._calculator = calculator
        self._scorer = (calculator.version, passes)
        self._journal = Journal(folder / "scores.jsonl", Reading)

    def known(self, text: str, reply_to: str | None = None) -> Score | None:
        reading = self._journal.get([self._scorer, text, reply_to])
        return reading.score if reading else None

    async def read(self, text: str, reply_to: str | None = None) -> Score:
        if score := self.known(text, reply_to):
            return score
        score = await self._calculator.score(text, Meter(), reply_to=reply_to)
        return self._journal.add([self._scorer, text, reply_to], Reading(text, score)).score


@dataclass(frozen=True)
class Take(Generic[T]):
    answers: list[T]
    usage: Usage
    seconds: float


class Stopwatch(Meter):
    """Also adds up how long the calls took when they were first made."""

    seconds = 0.0


class Replay:
    def __init__(self, model: Model, folder: Path, editor: Editor | None = None) -> None:
        self._model, self._editor = model, editor
        self.name = model.name
        self.prompt_version = model.prompt_version
        self.deterministic = model.deterministic
        self._scores = Journal(folder / "calls_to_score.jsonl", Take[Score])
        self._texts = Journal(folder / "calls_to_write.jsonl", Take[str])
        self._picks = Journal(folder / "calls_to_choose.jsonl", Take[Pick])
        self._edits = Journal(folder / "calls_to_edit.jsonl", Take[Edited])
        # Two rows can want the same answer at once.
        self._asking: dict[str, asyncio.Lock] = defaultdict(asyncio.Lock)

    async def score(self, posts: Sequence[Post], meter: Meter) -> list[Score]:
        key = [self.prompt_version, [(post.text, post.reply_to) for post in posts]]
        return await self._play(self._scores, key, partial(self._model.score, posts), meter)

    async def write(self, prompts: Sequence[Prompt], meter: Meter) -> list[str]:
        ask = partial(self._model.write, prompts)
        return await self._play(self._texts, _wording(prompts), ask, meter)

    async def choose(
        self, prompts: Sequence[Prompt], options: Sequence[str], meter: Meter
    ) -> list[Pick]:
        ask = partial(self._model.choose, prompts, options)
        return await self._play(self._picks, [_wording(prompts), options], ask, meter)

    async def edit(
        self, post: str, meter: Meter, *, is_light: bool, by_chance: bool
    ) -> list[Edited]:
        """Each call for one post draws anew, so the calls before it are in its key."""
        assert self._editor
        ask = partial(self._editor.edit, post, is_light=is_light, by_chance=by_chance)
        key = [EDITOR_VERSION, post, meter.total.calls]
        return await self._play(self._edits, key, ask, meter)

    async def close(self) -> None:
        await self._model.close()

    async def _play(
        self,
        journal: Journal[Take[T]],
        key: object,
        ask: Callable[[Meter], Awaitable[list[T]]],
        meter: Meter,
    ) -> list[T]:
        async with self._asking[repr(key)]:
            take = journal.get([self.name, key])
            if take is None:
                own, start = Meter(), time.perf_counter()
                answers = await ask(own)
                take = Take(answers, own.total, time.perf_counter() - start)
                journal.add([self.name, key], take)
        meter.add(take.usage)
        if isinstance(meter, Stopwatch):
            meter.seconds += take.seconds
        return take.answers


def _wording(prompts: Sequence[Prompt]) -> list[object]:
    return [(each.instructions, each.examples, each.request) for each in prompts]


class Workers:
    def __init__(self, width: int, display: Progress) -> None:
        self._width = width
        self._display = display
        self.failures = 0

    async def map(
        self, title: str, step: Callable[[T], Awaitable[R]], inputs: Sequence[T]
    ) -> list[R | None]:
        """None stands for a bad reply. A fault of the provider ends everything."""
        results: list[R | None] = [None] * len(inputs)
        waiting = iter(enumerate(inputs))
        row = self._display.add_task(title, total=len(inputs))

        async def work() -> None:
            for index, value in waiting:
                try:
                    results[index] = await step(value)
                except BadReplyError:
                    self.failures += 1
                self._display.advance(row)

        tasks = [asyncio.create_task(work()) for _ in range(self._width)]
        try:
            await asyncio.gather(*tasks)
        finally:
            await cancel_all(tasks)
            self._display.remove_task(row)
        return results


async def conduct(work: Callable[[Workers], Awaitable[Report]], width: int, out: Path) -> Report:
    """Do the work under a progress bar, and save its report with the count of its failures."""
    try:
        with bar() as display:
            workers = Workers(width, display)
            report = await work(workers)
        report.record["failures"] = workers.failures
        write_whole(out / "report.json", json.dumps(report.record, indent=2) + "\n")
        write_whole(out / "report.md", "\n".join(report.lines) + "\n")
    except OSError as error:
        raise PolquadError(f"Cannot write the results to {out}: {error.strerror}.") from None
    return report
