"""Teaches the network to write an edit, to grade attempts, and to find the fit ones likelier."""

import random
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, groupby
from typing import cast

import torch
from torch import Tensor

from adapters.models.editor.base import END, GRADES, NO_POINT, START, Pieces
from training.editor.lessons import NOTHING, Lesson
from training.editor.network import Bart, Row

_BATCH_PIECES = 1200
# Most pieces of an edit are copied, and teach little. A grade is one piece.
_EMPHASIS_OF_GRADES = 3.0
# So that the likeliest attempt is not the only one that ranking moves.
_SOFTNESS = 2.0
# Every answer opens with the same two pieces.
_OPENING = 2

Ids = tuple[int, ...]


@dataclass(frozen=True)
class Answer:
    ids: Ids
    # The piece of its grade, if it has one.
    grade: int | None
    is_fit: bool


@dataclass(frozen=True)
class Encoded:
    post: Ids
    # The teacher's edit, and then the attempts.
    answers: list[Answer]

    @cached_property
    def beginnings(self) -> dict[Ids, int]:
        """Numbered. What the answers begin alike is read once."""
        own = (each.ids[: end + 1] for each in self.answers for end in range(len(each.ids)))
        return {ids: number for number, ids in enumerate(dict.fromkeys(own))}

    def rows(self) -> tuple[Row, Row]:
        """For the encoder, and for the decoder."""
        sees = torch.eye(len(self.beginnings), dtype=torch.bool)
        for ids, number in self.beginnings.items():
            sees[number] |= sees[self.beginnings.get(ids[:-1], number)]
        lasts, places = zip(*((ids[-1], len(ids) - 1) for ids in self.beginnings), strict=True)
        return Row([*self.post], [*range(len(self.post))]), Row([*lasts], [*places], sees)


def encoded(lesson: Lesson, pieces: Pieces) -> Encoded:
    def id_of(piece: str) -> int:
        return cast(int, pieces.tokenizer.token_to_id(piece))

    def answer(text: str, letter: str | None) -> Answer:
        spelt = [START, NO_POINT, END] if text == NOTHING else pieces.of(text)
        grade = id_of(GRADES[letter]) if letter else None
        return Answer(tuple(map(id_of, [END, *spelt])), grade, letter == "f")

    grades = dict(lesson.attempts)
    answers = [
        answer(lesson.edit, grades.pop(lesson.edit, None)),
        *map(answer, grades, grades.values()),
    ]
    post = pieces.of_post(lesson.post, is_light=lesson.is_light)
    return Encoded(tuple(map(id_of, post)), answers)


def batches_of(items: Iterable[Encoded]) -> list[list[Encoded]]:
    random.Random(0).shuffle(shuffled := list(items))
    totals = accumulate(len(each.post) + len(each.beginnings) for each in shuffled)
    shares = groupby(zip(totals, shuffled, strict=True), lambda pair: pair[0] // _BATCH_PIECES)
    return [[item for _, item in share] for _, share in shares]


def loss_of(model: Bart, batch: Sequence[Encoded]) -> Tensor:
    logits = model(*zip(*(each.rows() for each in batch), strict=True))
    by_post = logits.split([len(each.beginnings) for each in batch])
    return sum(map(_loss, by_post, batch)) / _BATCH_PIECES


def _loss(logits: Tensor, item: Encoded) -> Tensor:
    answers = item.answers
    wanted = [[(it.ids[:n], it.ids[n]) for n in range(_OPENING, len(it.ids))] for it in answers]
    wanted.append([(it.ids, it.grade) for it in answers if it.grade is not None])
    befores, nexts = zip(*(pair for each in wanted for pair in each), strict=True)
    errors = -logits.log_softmax(1)[[item.beginnings[it] for it in befores], nexts]
    totals = torch.stack([each.sum() for each in errors.split(list(map(len, wanted)))])
    surprises, of_grades = totals[:-1], totals[-1]
    # How much of the likelihood of the answers goes to those that are not fit.
    shares = (-surprises / _SOFTNESS).log_softmax(0)
    misranking = -_SOFTNESS * shares[[True, *(it.is_fit for it in answers[1:])]].logsumexp(0)
    return surprises[0] + misranking + _EMPHASIS_OF_GRADES * of_grades
