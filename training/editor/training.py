"""Fits a low-rank change (LoRA) to the base, so that it writes an edit and then grades it."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import groupby, starmap
from pathlib import Path

import numpy as np
import torch
from peft import LoraConfig, inject_adapter_in_model
from peft.helpers import disable_input_dtype_casting
from torch import Tensor, nn
from torch.nn.functional import cross_entropy
from torch.nn.utils.rnn import pad_sequence
from transformers import AutoModelForSeq2SeqLM

from adapters.models.editor.base import BART, END, GRADES, NO_POINT, START, Pieces
from training.descent import descend, learning_parameters
from training.editor.lessons import NOTHING, Lesson

_RANK = 16
_LAYERS = ["q_proj", "k_proj", "v_proj", "out_proj", "fc1", "fc2"]
# The lowest of the encoder's layers stay as they are, which saves a tenth of the time.
_UNCHANGED = r".*encoder\.layers\.[0-3]\..*"
_BATCH_PIECES = 900
# Most pieces of an edit are copied, and teach little. A grade is one piece.
_EMPHASIS_OF_GRADES = 3.0
# So that the likeliest attempt is not the only one that ranking moves.
_SOFTNESS = 2.0
# A number is kept in a byte, in steps of this share of its matrix's spread.
_STEP = 0.15
_PAD, _UNTAUGHT = 1, -100


@dataclass(frozen=True)
class Answer:
    ids: list[int]
    # The piece of its grade, if it has one.
    grade: int
    is_fit: bool


@dataclass(frozen=True)
class Encoded:
    post: list[int]
    # The teacher's edit, and then the attempts.
    answers: list[Answer]

    @property
    def size(self) -> int:
        return len(self.post) + sum(len(each.ids) for each in self.answers)


def new_model() -> nn.Module:
    # On a processor, plain attention is the quicker to learn through.
    model = AutoModelForSeq2SeqLM.from_pretrained(
        BART.fetch(), dtype=torch.bfloat16, dropout=0.0, attn_implementation="eager"
    )
    config = LoraConfig(
        r=_RANK, lora_alpha=_RANK, target_modules=_LAYERS, exclude_modules=_UNCHANGED
    )
    inject_adapter_in_model(config, model)
    for parameter in learning_parameters(model).values():
        parameter.data = parameter.data.float()
    return model


def encoded(lessons: Sequence[Lesson]) -> Iterator[Encoded]:
    pieces = Pieces(BART.fetch())
    vocabulary = pieces.tokenizer.get_vocab()

    def ids(spelt: list[str]) -> list[int]:
        return [vocabulary[each] for each in spelt]

    def answer(text: str, letter: str | None) -> Answer:
        spelt = [START, NO_POINT, END] if text == NOTHING else pieces.of(text)
        grade = vocabulary[GRADES[letter]] if letter else _UNTAUGHT
        return Answer(ids([END, *spelt]), grade, letter in ("f", None))

    for lesson in lessons:
        grades = dict(lesson.attempts)
        # Beside graded attempts, the teacher's edit is a fit one to compare them with.
        is_compared = grades and lesson.edit != NOTHING
        grades.pop(lesson.edit, None)
        own = answer(lesson.edit, "f" if is_compared else None)
        yield Encoded(ids(pieces.of(lesson.post)), [own, *starmap(answer, grades.items())])


def train(model: nn.Module, lessons: Sequence[Lesson], checkpoint: Path, rate: float) -> None:
    batches = list(batches_of(list(encoded(lessons))))
    random.Random(0).shuffle(batches)
    descend(
        model,
        batches,
        partial(loss_of, model),
        checkpoint,
        learning_rate=rate,
        weight_decay=0.0,
        checkpoint_steps=50,
    )


def batches_of(items: list[Encoded]) -> Iterator[list[Encoded]]:
    """Like lengths go together, so that little is padding. Posts with no point are spread out."""

    def lengths(item: Encoded) -> tuple[int, ...]:
        longest = max(3 * len(item.post) // 4, *(len(each.ids) for each in item.answers))
        return len(item.answers), longest // 3, len(item.post)

    items.sort(key=lengths)
    totals = np.cumsum([it.size for it in items]) // _BATCH_PIECES
    for _, batch in groupby(zip(totals, items, strict=True), lambda pair: pair[0]):
        yield [item for _, item in batch]


def loss_of(model: nn.Module, batch: list[Encoded]) -> Tensor:
    """A post is read once for all of its answers."""
    posts = _padded([each.post for each in batch], _PAD)
    owners = [n for n, each in enumerate(batch) for _ in each.answers]
    answers = [answer for each in batch for answer in each.answers]
    ids = _padded([each.ids for each in answers], _PAD)
    targets = _padded([[_UNTAUGHT, *each.ids[2:], each.grade] for each in answers], _UNTAUGHT)
    taught = targets != _UNTAUGHT
    with torch.autocast("cpu", torch.bfloat16), disable_input_dtype_casting(model):
        read = model.model.encoder(posts, attention_mask=posts != _PAD).last_hidden_state
        states = model.model.decoder(
            ids,
            encoder_hidden_states=read[owners],
            encoder_attention_mask=(posts != _PAD)[owners],
            use_cache=False,
        ).last_hidden_state
        logits = model.lm_head(states[taught])
    errors = torch.zeros(targets.shape).masked_scatter(
        taught, cross_entropy(logits.float(), targets[taught], reduction="none")
    )
    is_grade = ids == model.config.eos_token_id
    surprises = (errors * ~is_grade).sum(1).split([len(each.answers) for each in batch])
    of_edits = sum(own[0] + _misranking(own, it) for own, it in zip(surprises, batch, strict=True))
    return (of_edits + _EMPHASIS_OF_GRADES * errors[is_grade].sum()) / _BATCH_PIECES


def _misranking(surprises: Tensor, item: Encoded) -> Tensor:
    """How much of the likelihood of a post's answers goes to those that are not fit."""
    shares = (-surprises / _SOFTNESS).log_softmax(0)
    return -_SOFTNESS * shares[[each.is_fit for each in item.answers]].logsumexp(0)


def _padded(rows: Sequence[list[int]], filler: int) -> Tensor:
    return pad_sequence(list(map(torch.tensor, rows)), batch_first=True, padding_value=filler)


def save(model: nn.Module, file: Path) -> None:
    """Each matrix as whole steps, and the size of a step."""
    arrays = {}
    for name, matrix in learning_parameters(model).items():
        values = matrix.detach().numpy()
        step = max(_STEP * values.std(), np.abs(values).max() / 127, 1e-9)
        name = name.removesuffix(".default.weight")
        arrays[name] = (values / step).round().astype(np.int8)
        arrays[f"{name}.step"] = np.float32(step)
    np.savez_compressed(file, **arrays)
