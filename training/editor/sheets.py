"""Packs lessons into sheets: token sequences that read the instructions once for many posts."""

import random
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field

from core.rewriting import prompts
from core.rewriting.strategies import Full, Naive, Unified
from training.editor.lessons import Lesson, Line

_SHEET_TOKENS = 700
_JUDGES_SHARE = 0.5

Tokenize = Callable[[str], list[int]]


@dataclass
class Sheet:
    tokens: list[int] = field(default_factory=list)
    # For each token, the places of those that it may read, ending in its own.
    contexts: list[list[int]] = field(default_factory=list)
    # The places of the tokens that the model must learn to write.
    answers: list[int] = field(default_factory=list)

    def add(self, tokens: Sequence[int], context: list[int]) -> list[int]:
        for token in tokens:
            context = [*context, len(self.tokens)]
            self.tokens.append(token)
            self.contexts.append(context)
        return context

    def add_line(self, line: Line, context: list[int], tokenize: Tokenize) -> list[int]:
        asked = self.add(tokenize(line.question), context)
        answered = self.add(tokenize(line.answer), asked)
        self.answers += answered[len(asked) :]
        return answered


def pack(lessons: Sequence[Lesson], tokenize: Tokenize, chance: random.Random) -> Iterator[Sheet]:
    """Every strategy's instructions open some sheets. Only the judge's can hold opinions."""
    waiting = chance.sample(lessons, len(lessons))
    while waiting:
        is_for_judge = waiting[0].opinions or chance.random() < _JUDGES_SHARE
        role = Full.role if is_for_judge else chance.choice((Unified.role, Naive.role))
        sheet = Sheet()
        opening = sheet.add(tokenize(f"{prompts.template(role).instructions}\n\n"), [])
        for lesson in [each for each in waiting if is_for_judge or not each.opinions]:
            if len(sheet.tokens) >= _SHEET_TOKENS:
                break
            waiting.remove(lesson)
            context = sheet.add(tokenize(lesson.post), opening)
            for opinion in lesson.opinions:
                context = sheet.add_line(opinion, context, tokenize)
            for edit in lesson.edits:
                sheet.add_line(edit, context, tokenize)
        yield sheet
