"""What a measure works with: the data, and the verdicts that `scan` gives."""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from adapters.exports import read_export
from benchmarks.common import load
from bot.research.items import Item, in_seeded_order
from bot.runtime import Runtime
from bot.scanning.scan import Scan
from core.compass import MAX_MAGNITUDE, ORIGIN, Score
from core.errors import PolquadError
from core.scoring.verdict import Verdict

_NO_WORDS = Verdict(Score(ORIGIN, political=False))


@dataclass
class Bench:
    data: Path
    results: Path
    seed: int
    # The most rows of a group to score; None for all.
    rows: int | None
    runtime: Runtime

    def items(self, name: str) -> list[Item]:
        return in_seeded_order(load(self.data, name), self.seed)

    def sample(self, items: Sequence[Item]) -> Sequence[Item]:
        return items[: self.rows]

    async def verdicts(self, items: Sequence[Item]) -> list[Verdict]:
        """Of posts that stand alone, or answer the post that they name."""
        rows = [{"id": n, "text": it.text, "reply_to": it.reply_to} for n, it in enumerate(items)]
        return await self.scanned(rows)

    async def scanned(self, rows: Sequence[Mapping[str, object]]) -> list[Verdict]:
        if not rows:
            return []
        with TemporaryDirectory() as folder:
            file = Path(folder, "posts.jsonl")
            write_rows(file, rows)
            export = read_export(file)
            scan = Scan(self.runtime, export.name, rewrite=False)
            lines = [line async for line in scan.lines(export)]
        if failure := next(filter(None, (line.failure for line in lines)), None):
            raise PolquadError(failure)
        return [line.verdict or _NO_WORDS for line in lines]

    async def flags(self, items: Sequence[Item]) -> list[bool]:
        return [bool(verdict.reasons) for verdict in await self.verdicts(items)]

    async def scores(self, items: Sequence[Item]) -> list[Score]:
        return [verdict.score for verdict in await self.verdicts(items) if verdict.score]


def write_rows(file: Path, rows: Iterable[Mapping[str, object]]) -> None:
    file.write_text("".join(f"{json.dumps(row)}\n" for row in rows))


def rank(verdict: Verdict) -> float:
    """From what users are told: by magnitude, with the flagged posts on top."""
    return (verdict.score.magnitude if verdict.score else 0) + MAX_MAGNITUDE * bool(verdict.reasons)
