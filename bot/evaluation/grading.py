"""Grades rewrites without knowing what wrote them."""

import asyncio
from pathlib import Path

from bot.evaluation.journal import Journal
from core import prompts
from core.evaluation.overlap import jaccard, rouge_l
from core.evaluation.trial import Meaning
from core.models import Encoder, Model
from core.usage import Meter

_GRADES = ("1", "2", "3", "4", "5")


class Grader:
    def __init__(self, model: Model, encoder: Encoder, folder: Path) -> None:
        self._model = model
        self._encoder = encoder
        self._journal = Journal(folder / "grades.jsonl", int)

    async def grade(self, original: str, rewrite: str, *, judge: bool) -> Meaning:
        return Meaning(
            await asyncio.to_thread(self._encoder.similarity, original, rewrite),
            rouge_l(original, rewrite),
            jaccard(original, rewrite),
            await self._ask("meaning", original=original, rewrite=rewrite) if judge else None,
            await self._ask("neutrality", text=rewrite) if judge else None,
        )

    async def _ask(self, quality: str, **parts: str) -> int:
        template = prompts.template(f"grader_{quality}")
        key = [self._model.name, template.version, parts]
        if grade := self._journal.get(key):
            return grade
        prompt = template.fill(temperature=0, max_tokens=16, **parts)
        [pick] = await self._model.choose([prompt], _GRADES, Meter())
        return self._journal.add(key, int(pick.option))
